// Pack writes the checker's page: one HTML file that holds the checker's program, and loads nothing.
//
//	GOOS=js GOARCH=wasm go build -trimpath -ldflags='-s -w' -o checker.wasm ./cmd/checker
//	go run ./cmd/checker/pack checker.wasm checker.html
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.js
	pageScript string
	//go:embed worker.js
	workerScript string
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: pack WASM_FILE HTML_FILE")
	}
	if err := pack(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func pack(ctx context.Context, wasmPath, htmlPath string) error {
	program, err := packedProgram(wasmPath)
	if err != nil {
		return err
	}
	support, err := goSupport(ctx)
	if err != nil {
		return err
	}
	// The page's policy lets no script run but the one that has this digest.
	digest := sha256.Sum256([]byte(pageScript))
	page := strings.NewReplacer(
		"{{digest}}", base64.StdEncoding.EncodeToString(digest[:]),
		"{{script}}", pageScript,
		"{{worker}}", support+workerScript,
		"{{program}}", program,
	).Replace(pageHTML)
	return os.WriteFile(htmlPath, []byte(page), 0o666)
}

// packedProgram returns a WebAssembly file under gzip and base64.
func packedProgram(path string) (string, error) {
	program, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if !bytes.HasPrefix(program, []byte("\x00asm")) {
		return "", fmt.Errorf("%s is not WebAssembly: build it with GOOS=js GOARCH=wasm", path)
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(program)
	err = cmp.Or(err, packer.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

// goSupport returns the script that Go's programs need, which must come from the Go that built the program.
func goSupport(ctx context.Context) (string, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return "", err
	}
	script, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	return string(script), err
}
