package benchmark

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/strict"
	"github.com/scorebook/scorebook/rules/resolve"
)

// maxTemplateSize is the limit on a template's file, in bytes.
const maxTemplateSize = 64 << 10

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

// ParseTemplate reads one template from YAML. Its error joins one [*resolve.TemplateError]
// for each fault. File is used only to name the file in those.
func ParseTemplate(file string, content []byte) (resolve.Template, error) {
	if len(content) > maxTemplateSize {
		return resolve.Template{}, &resolve.TemplateError{File: file, Problem: fmt.Sprintf("is over the limit of %d KiB", maxTemplateSize>>10)}
	}
	var read struct {
		resolve.Template
		Vintage vintage `json:"vintage"`
	}
	lines, malformed := strict.Decode(content, &read)
	var faults []error
	note := func(line int, field, problem string) {
		faults = append(faults, &resolve.TemplateError{File: file, Line: cmp.Or(line, lines.Of(field)), Field: field, Problem: problem})
	}
	for _, fault := range malformed {
		note(fault.Line, fault.Field, fault.Problem)
	}
	t := read.Template
	t.Vintage = resolve.Offset(read.Vintage)
	for field, value := range reflect.ValueOf(&t).Elem().Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if isOptional := option == "omitzero"; len(malformed) == 0 && lines[name] == 0 && !isOptional {
			note(0, name, "is required")
		}
		if value.Kind() == reflect.String {
			value.SetString(strings.TrimSpace(value.String()))
		}
	}
	if len(faults) == 0 {
		for _, fault := range t.Faults() {
			note(0, fault.Field, fault.Problem)
		}
	}
	if len(faults) > 0 {
		return resolve.Template{}, errors.Join(faults...)
	}
	return t, nil
}

// A vintage is an offset whose zero value is written "first".
type vintage resolve.Offset

func (v *vintage) UnmarshalText(text []byte) error {
	if string(text) != "first" && ((*resolve.Offset)(v).UnmarshalText(text) != nil || *v == vintage{}) {
		return fmt.Errorf("want first, or a time after the release like 2m, not %.80q", text)
	}
	return nil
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
