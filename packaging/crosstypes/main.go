// Command crosstypes type-checks the project and its tests for macOS and Windows, on any system, in seconds.
// `go vet` takes minutes for that, and needs a C compiler for the Mac's window. It proves nothing of linking or running.
// Its one argument is the build tags of the test suites.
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
	"strings"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "Give the build tags of the test suites, or run `make vet`.")
		os.Exit(2)
	}
	var faults error
	for _, system := range []string{"darwin", "windows"} {
		// The tests replace Fyne's driver, so the real window is checked apart from them.
		window := check(system, "-tags", "migrated_fynedo", "drover/cmd/drover-desktop")
		suites := check(system, "-tags", os.Args[1], "-test", "drover/...")
		if err := errors.Join(window, suites); err != nil {
			faults = errors.Join(faults, fmt.Errorf("for %s:\n%w", system, err))
		}
	}
	if faults != nil {
		fmt.Fprintln(os.Stderr, faults)
		os.Exit(1)
	}
}

// listed is what `go list` says of a package.
type listed struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	// ImportMap has the imports that stand for a vendored package, or for one with its tests.
	ImportMap map[string]string
	Module    struct{ Main bool }
}

// check takes the arguments with which `go list` names the packages.
func check(system string, packages ...string) error {
	args := []string{"list", "-buildvcs=false", "-deps", "-json=ImportPath,Dir,GoFiles,CgoFiles,ImportMap,Module"}
	list := exec.CommandContext(context.Background(), "go", append(args, packages...)...)
	list.Env = append(list.Environ(), "GOOS="+system, "GOARCH=arm64", "CGO_ENABLED=1")
	list.Stderr = os.Stderr
	output, err := list.Output()
	if err != nil {
		return fmt.Errorf("list the packages: %w", err)
	}
	c := checker{files: token.NewFileSet(), checked: map[string]*types.Package{"unsafe": types.Unsafe}}
	// Each package is listed after those that it imports.
	for listing := json.NewDecoder(bytes.NewReader(output)); listing.More(); {
		c.current = listed{}
		if err := listing.Decode(&c.current); err != nil {
			return err
		}
		generated := strings.HasSuffix(c.current.ImportPath, ".test")
		if c.checked[c.current.ImportPath] == nil && !generated {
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
	path, _, _ := strings.Cut(c.current.ImportPath, " ")
	c.checked[c.current.ImportPath], _ = config.Check(path, c.files, files, nil) // note has had each error.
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
