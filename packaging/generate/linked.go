package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
)

// linkedPackage is what `go list` says of a package.
type linkedPackage struct {
	Dir        string
	Root       string
	Standard   bool
	EmbedFiles []string
	CgoFiles   []string
	Module     *struct {
		Path, Version, Dir string
		Main               bool
	}
}

// linked returns every package in the named programs of cmd/, as they are built for a platform.
func linked(platform string, programs []string) ([]linkedPackage, error) {
	system, arch, _ := strings.Cut(platform, "/")
	var packages []linkedPackage
	for _, program := range programs {
		cgo := "0"
		if program == "drover-desktop" {
			cgo = "1"
		}
		list := exec.CommandContext(context.Background(), "go", "list", "-deps", "-tags", "migrated_fynedo",
			"-json=Dir,Root,Standard,EmbedFiles,CgoFiles,Module", "drover/cmd/"+program)
		list.Env = append(list.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED="+cgo)
		var complaint bytes.Buffer
		list.Stderr = &complaint
		output, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("go list of %s for %s: %w\n%s", program, platform, err, &complaint)
		}
		for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
			var next linkedPackage
			if err := decoder.Decode(&next); err != nil {
				return nil, err
			}
			packages = append(packages, next)
		}
	}
	return packages, nil
}
