// Command mactypes type-checks the window for macOS, on any system. `go vet` cannot,
// because Fyne needs a C compiler for the Mac. It proves nothing of linking or running.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

func main() {
	if err := checkWindow(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// listed is what `go list` says of a package.
type listed struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	// ImportMap has the imports that stand for a vendored package.
	ImportMap map[string]string
	Module    struct{ Main bool }
}

func checkWindow() error {
	list := exec.CommandContext(context.Background(), "go", "list", "-buildvcs=false", "-tags", "migrated_fynedo", "-deps", "-json", "drover/cmd/drover-desktop")
	list.Env = append(list.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=1")
	list.Stderr = os.Stderr
	output, err := list.Output()
	if err != nil {
		return fmt.Errorf("list the window's packages: %w", err)
	}
	c := checker{files: token.NewFileSet(), checked: map[string]*types.Package{"unsafe": types.Unsafe}}
	// Each package is listed after those that it imports.
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		c.current = listed{}
		if err := packages.Decode(&c.current); err != nil {
			return err
		}
		if c.checked[c.current.ImportPath] == nil {
			c.checkCurrent()
		}
	}
	return errors.Join(c.faults...)
}

type checker struct {
	files   *token.FileSet
	checked map[string]*types.Package
	current listed
	faults  []error
}

// checkCurrent reads only the declarations of a library, and passes over its errors, since its C is missing.
func (c *checker) checkCurrent() {
	own := c.current.Module.Main
	note := func(err error) {
		if own && err != nil {
			c.faults = append(c.faults, err)
		}
	}
	var files []*ast.File
	for _, name := range slices.Concat(c.current.GoFiles, c.current.CgoFiles) {
		file, err := parser.ParseFile(c.files, filepath.Join(c.current.Dir, name), nil, parser.SkipObjectResolution)
		note(err)
		if file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{Importer: c, Error: note, FakeImportC: true, IgnoreFuncBodies: !own, Sizes: types.SizesFor("gc", "arm64")}
	c.checked[c.current.ImportPath], _ = config.Check(c.current.ImportPath, c.files, files, nil) // note has had each error.
}

// Import implements [types.Importer].
func (c *checker) Import(path string) (*types.Package, error) {
	if vendored, ok := c.current.ImportMap[path]; ok {
		path = vendored
	}
	if c.checked[path] == nil {
		return nil, fmt.Errorf("%s was not listed", path)
	}
	return c.checked[path], nil
}
