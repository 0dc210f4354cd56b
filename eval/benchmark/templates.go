package benchmark

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/strict"
	"github.com/scorebook/scorebook/rules/resolve"
)

// ReadTemplates reads template files. A folder stands for its .yaml and .yml
// files. The error names every fault, by file, line and field.
func ReadTemplates(paths ...string) ([]resolve.Template, error) {
	var (
		templates []resolve.Template
		faults    []error
		fileOf    = map[string]string{}
	)
	for _, path := range paths {
		files, err := templateFiles(path)
		faults = append(faults, err)
		for _, file := range files {
			t, err := readTemplate(file)
			if other, taken := fileOf[t.Name]; err == nil && taken {
				err = &resolve.TemplateError{File: file, Field: "name", Problem: fmt.Sprintf("%s is also the name in %s", t.Name, other)}
			}
			templates = append(templates, t)
			faults = append(faults, err)
			fileOf[t.Name] = file
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return templates, nil
}

func templateFiles(path string) (files []string, _ error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	for _, e := range entries {
		if ext := strings.ToLower(filepath.Ext(e.Name())); (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(e.Name(), ".") {
			files = append(files, filepath.Join(path, e.Name()))
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .yaml or .yml file", path)
	}
	return files, err
}

func readTemplate(path string) (resolve.Template, error) {
	content, err := strict.ReadFile(os.Open, path, maxTemplateSize)
	if err != nil {
		return resolve.Template{}, err
	}
	return ParseTemplate(path, content)
}

// differences names the fields in which two templates differ, as their files spell them.
func differences(a, b resolve.Template) string {
	var names []string
	for field, value := range reflect.ValueOf(a).Fields() {
		if !value.Equal(reflect.ValueOf(b).FieldByIndex(field.Index)) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
