package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/image/font/sfnt"

	"drover/convoy/api"
)

var (
	licenceFile = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|ofl)([-_.].*)?$`)
	noticeFile  = regexp.MustCompile(`(?i)^(notices?|patents|copyright|.*[-_]licen[cs]e)(\.(txt|md))?$`)
)

// component is someone else's work that is linked in.
type component struct {
	root string
	// folders are searched for licences: the root, and those that hold or are above what is linked.
	folders map[string]bool
	fonts   map[string]bool
}

func (c component) include(folder string) {
	for ; len(folder) > len(c.root); folder = filepath.Dir(folder) {
		c.folders[folder] = true
	}
}

// notices returns THIRD-PARTY-NOTICES.txt for the named programs on a platform.
func notices(platform string, programs []string) ([]byte, error) {
	packages, err := linked(platform, programs)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "Drover %s for %s (%s) contains the following work of others.\n", api.Version, platform, strings.Join(programs, ", "))
	fmt.Fprintln(&text, "No module is changed, and `go mod download PATH@VERSION` fetches the source of each.")
	found := components(packages)
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(found)) {
		fmt.Fprintf(&text, "\n%s\n%s\n%[1]s\n", strings.Repeat("=", 78), name)
		if err := found[name].describe(&text); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return text.Bytes(), errors.Join(failures...)
}

func components(packages []linkedPackage) map[string]component {
	found := map[string]component{}
	named := func(name, root string) component {
		if _, known := found[name]; !known {
			found[name] = component{root: root, folders: map[string]bool{root: true}, fonts: map[string]bool{}}
		}
		return found[name]
	}
	for _, p := range packages {
		if p.Standard {
			named("Go "+strings.TrimPrefix(runtime.Version(), "go"), p.Root).include(p.Dir)
			continue
		}
		fonts := slices.DeleteFunc(slices.Clone(p.EmbedFiles), func(file string) bool {
			return filepath.Ext(file) != ".ttf" && filepath.Ext(file) != ".otf"
		})
		if p.Module.Main {
			for _, font := range fonts {
				named("Drover's fonts", filepath.Join(p.Dir, filepath.Dir(font))).fonts[filepath.Join(p.Dir, font)] = true
			}
			continue
		}
		c := named(p.Module.Path+" "+p.Module.Version, p.Module.Dir)
		c.include(p.Dir)
		for _, file := range p.EmbedFiles {
			c.include(filepath.Join(p.Dir, filepath.Dir(file)))
		}
		for _, font := range fonts {
			c.fonts[filepath.Join(p.Dir, font)] = true
		}
		// A binding keeps the C library that it compiles in, as go-gl does GLFW, in a folder of its own.
		if len(p.CgoFiles) > 0 {
			sources, _ := filepath.Glob(filepath.Join(p.Dir, "*", "src"))
			for _, source := range sources {
				c.include(source)
			}
		}
	}
	return found
}

func (c component) describe(text *bytes.Buffer) error {
	licensed := false
	for _, folder := range slices.Sorted(maps.Keys(c.folders)) {
		files, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, file := range files {
			name := file.Name()
			if file.IsDir() || filepath.Ext(name) == ".go" || !licenceFile.MatchString(name) && !noticeFile.MatchString(name) {
				continue
			}
			content, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				return err
			}
			content = bytes.TrimSpace(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
			licensed = licensed || folder == c.root && licenceFile.MatchString(name) && len(content) > 0
			fmt.Fprintf(text, "\n-- %s\n\n%s\n", c.place(filepath.Join(folder, name)), content)
		}
	}
	if !licensed {
		return fmt.Errorf("%s has no licence file, so it may not be shipped; use a version that has one, or another module", c.root)
	}
	for _, font := range slices.Sorted(maps.Keys(c.fonts)) {
		terms, err := fontTerms(font)
		if err != nil {
			return fmt.Errorf("%s: %w", font, err)
		}
		fmt.Fprintf(text, "\n-- %s\n\n%s\n", c.place(font), terms)
	}
	return nil
}

func (c component) place(file string) string { return filepath.ToSlash(file[len(c.root)+1:]) }

// fontTerms returns what a font says of itself, since the files beside it often name no author.
func fontTerms(file string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	font, err := sfnt.Parse(data)
	if err != nil {
		return "", err
	}
	var terms []string
	for _, id := range []sfnt.NameID{sfnt.NameIDFull, sfnt.NameIDCopyright, sfnt.NameIDTrademark, sfnt.NameIDLicense, sfnt.NameIDLicenseURL} {
		if term, err := font.Name(nil, id); err == nil {
			terms = append(terms, strings.TrimSpace(strings.ReplaceAll(term, "\r", "")))
		}
	}
	return strings.Join(terms, "\n"), nil
}
