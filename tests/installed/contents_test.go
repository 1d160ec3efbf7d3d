//go:build desktop && linux

package installed

import (
	"debug/buildinfo"
	"debug/elf"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/semver"

	"drover/convoy/api"
)

const metainfo = "share/metainfo/invalid.drover.Drover.metainfo.xml"

func TestEverythingHasTheOneVersion(t *testing.T) {
	t.Parallel()
	m := withDeb(t)
	assert.Equal(t, "drover "+api.Version+"\n", m.Must("version"))
	assert.Equal(t, api.Version+"-1\n", m.Run("dpkg-deb", "--field", built(t, "*.deb"), "Version"))
	assert.Equal(t, api.Version, m.Run("rpm", "-qp", "--queryformat", "%{VERSION}", built(t, "*.rpm")))
	var described struct {
		Release struct {
			Version string `xml:"version,attr"`
		} `xml:"releases>release"`
	}
	require.NoError(t, xml.Unmarshal([]byte(m.Read(m.usr(metainfo))), &described))
	assert.Equal(t, api.Version, described.Release.Version)

	check := m.Command("sha256sum", "--check", "SHA256SUMS")
	check.Dir = filepath.Dir(built(t, "SHA256SUMS"))
	checked := m.Finish(check)
	assert.Zero(t, checked.Code, checked.Stderr)
	for _, pattern := range []string{"*.deb", "*.rpm", "drover-" + api.Version + "-linux-*.tar.gz"} {
		assert.Contains(t, checked.Stdout, filepath.Base(built(t, pattern))+": OK")
	}
}

func TestADesktopCanShowIt(t *testing.T) {
	t.Parallel()
	m := withDeb(t)
	entry := m.usr("share/applications/drover.desktop")
	assert.Empty(t, m.Run("desktop-file-validate", entry))
	for _, file := range []string{"48x48/apps/%s.png", "512x512/apps/%s.png", "scalable/apps/%s.svg"} {
		assert.FileExists(t, m.usr("share/icons/hicolor/"+fmt.Sprintf(file, m.entryKey(entry, "Icon"))))
	}
	// Drover has no homepage to name, which newer validators warn of.
	report := m.Finish(m.Command("appstreamcli", "validate", "--no-net", "--no-color", m.usr(metainfo))).Stdout
	require.Contains(t, report, "Validation")
	for line := range strings.Lines(report) {
		if strings.HasPrefix(line, "E:") || strings.HasPrefix(line, "W:") {
			assert.Contains(t, line, "url-homepage-missing")
		}
	}
}

func TestTheDebBringsItsAppArmorProfile(t *testing.T) {
	t.Parallel()
	m := withDeb(t)
	assert.Contains(t, m.Read(m.usr("share/drover/apparmor-profile")), "profile drover /usr/bin/drover ")
	for _, script := range []string{"postinst", "postrm"} {
		assert.Contains(t, m.Run("dpkg-deb", "--info", built(t, "*.deb"), script), "/etc/apparmor.d/drover")
	}
}

func TestThePackagesAskForWhatTheWindowLinks(t *testing.T) {
	t.Parallel()
	m := withDeb(t)
	deb, rpm := m.Run("dpkg-deb", "--field", built(t, "*.deb"), "Depends"), m.Run("rpm", "-qp", "--requires", built(t, "*.rpm"))
	window, err := elf.Open(m.usr("bin/drover-desktop"))
	require.NoError(t, err)
	defer window.Close()

	symbols, err := window.ImportedSymbols()
	require.NoError(t, err)
	newest, glibc := "", map[string]bool{}
	for _, symbol := range symbols {
		if version, ours := strings.CutPrefix(symbol.Version, "GLIBC_"); ours {
			glibc[symbol.Library] = true
			if semver.Compare("v"+version, "v"+newest) > 0 {
				newest = version
			}
		}
	}
	assert.Contains(t, deb, "libc6 (>= "+newest+")")
	assert.Contains(t, rpm, "libc.so.6(GLIBC_"+newest+")")

	libraries, err := window.ImportedLibraries()
	require.NoError(t, err)
	require.Contains(t, libraries, "libX11.so.6")
	for _, library := range libraries {
		if !glibc[library] {
			name, number, _ := strings.Cut(strings.ToLower(library), ".so.")
			assert.Regexp(t, name+"-?"+number, deb)
			assert.Contains(t, rpm, library)
		}
	}
	assert.Contains(t, deb, "git (>= 1:2.38)")
	assert.Contains(t, rpm, "git-core >= 2.38")
}

func TestTheNoticesNameEveryModuleInThePrograms(t *testing.T) {
	t.Parallel()
	m := withDeb(t)
	const file = "share/doc/drover/THIRD-PARTY-NOTICES.txt"
	notices := m.Read(m.usr(file))
	for _, program := range []string{"bin/drover", "bin/drover-desktop"} {
		info, err := buildinfo.ReadFile(m.usr(program))
		require.NoError(t, err)
		require.NotEmpty(t, info.Deps)
		for _, module := range info.Deps {
			assert.True(t, strings.Contains(notices, "\n"+module.Path+" "+module.Version+"\n"), module.Path)
		}
	}
	assert.Contains(t, m.Read(m.usr("share/doc/drover/copyright")), "MIT License")
	assert.Contains(t, m.Run("rpm", "-qpl", built(t, "*.rpm")), "/usr/"+file)
}

func TestBashCompletesWithThePackagesScript(t *testing.T) {
	t.Parallel()
	m := withDeb(t)
	const pressTab = `. /usr/share/bash-completion/bash_completion; . "$1"
COMP_WORDS=(drover run --agent cl) COMP_CWORD=3 COMP_LINE='drover run --agent cl' COMP_POINT=21
__start_drover; echo "${COMPREPLY[@]}"`
	assert.Equal(t, "claude\n", m.Run("bash", "--norc", "-c", pressTab, "bash", m.usr("share/bash-completion/completions/drover")))
	assert.NoDirExists(t, string(m.Data))
	assert.Contains(t, m.Read(m.usr("share/zsh/vendor-completions/_drover")), "#compdef drover")
	assert.Contains(t, m.Read(m.usr("share/fish/vendor_completions.d/drover.fish")), "complete -c drover")
}
