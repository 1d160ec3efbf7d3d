package main

import (
	"fmt"

	"github.com/josephspurrier/goversioninfo"

	"drover/convoy/api"
)

// writeResource writes the object file that gives a Windows program its icon, manifest and version.
func writeResource(program, arch, icon, manifest, file string) error {
	var version goversioninfo.FileVersion
	if _, err := fmt.Sscanf(api.Version, "%d.%d.%d", &version.Major, &version.Minor, &version.Patch); err != nil {
		return fmt.Errorf("api.Version is %q, and must be MAJOR.MINOR.PATCH: %w", api.Version, err)
	}
	// Task Manager lists a process by this.
	description := "Drover"
	if program == "drover" {
		description = "Drover engine and command line"
	}
	const onWindowsNT, application = "040004", "01"
	info := goversioninfo.VersionInfo{
		IconPath: icon, ManifestPath: manifest,
		FixedFileInfo: goversioninfo.FixedFileInfo{
			FileVersion: version, ProductVersion: version, FileFlagsMask: "3f", FileOS: onWindowsNT, FileType: application,
		},
		StringFileInfo: goversioninfo.StringFileInfo{
			ProductName: "Drover", ProductVersion: api.Version, FileVersion: api.Version, FileDescription: description,
			InternalName: program, OriginalFilename: program + ".exe", LegalCopyright: "The Drover authors; MIT licence",
		},
		VarFileInfo: goversioninfo.VarFileInfo{
			Translation: goversioninfo.Translation{LangID: goversioninfo.LngUSEnglish, CharsetID: goversioninfo.CsUnicode},
		},
	}
	info.Build()
	info.Walk()
	return info.WriteSyso(file, arch)
}
