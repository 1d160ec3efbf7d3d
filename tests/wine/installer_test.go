//go:build wine && linux

package wine

import (
	"debug/pe"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	shortcut     = profile + `\AppData\Roaming\Microsoft\Windows\Start Menu\Programs\Drover.lnk`
	uninstallKey = `HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Drover`
	runKey       = `HKCU\Software\Microsoft\Windows\CurrentVersion\Run`
)

func (p *pc) registry(key string) string { return p.wine("reg", "query", key).Stdout }

// uninstall runs a copy of the uninstaller in the way that makes it wait, and returns its exit status.
func (p *pc) uninstall() int {
	p.Write(p.host(`C:\uninstall.exe`), p.Read(p.host(programs+`\uninstall.exe`)))
	// NSIS wants the folder without quotes, so it is passed word by word.
	return p.wine(`C:\uninstall.exe`, strings.Fields("/S _?="+programs)...).Code
}

func wide(text string) string { return strings.Join(strings.Split(text, ""), "\x00") }

func TestInstallUpgradeAndUninstall(t *testing.T) {
	p := newPC(t)
	// Longer than NSIS's strings.
	path := `%USERPROFILE%\bin` + strings.Repeat(`;C:\Some Tool\bin`, 600)
	p.must("reg", "add", `HKCU\Environment`, "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", path, "/f")
	p.must(p.installer, "/S")

	assert.Equal(t, "drover "+api.Version+"\n", p.must(droverExe, "version"))
	assert.Regexp(t, `DisplayVersion\s+REG_SZ\s+`+api.Version, p.registry(uninstallKey))
	assert.Contains(t, p.Read(p.host(shortcut)), "drover-desktop.exe")
	assert.Contains(t, p.Read(p.host(programs), "THIRD-PARTY-NOTICES.txt"), "The mingw-w64 runtime")
	for program, subsystem := range map[string]uint16{droverExe: pe.IMAGE_SUBSYSTEM_WINDOWS_CUI, windowExe: pe.IMAGE_SUBSYSTEM_WINDOWS_GUI} {
		file, err := pe.Open(p.host(program))
		require.NoError(t, err)
		defer file.Close()
		assert.Equal(t, subsystem, file.OptionalHeader.(*pe.OptionalHeader64).Subsystem, program)
		resources, err := file.Section(".rsrc").Data()
		require.NoError(t, err)
		for _, part := range []string{"\x89PNG", `level="asInvoker"`, wide(api.Version)} {
			assert.True(t, strings.Contains(string(resources), part), "%s lacks %q", program, part)
		}
	}

	// The login entry starts the engine through the program that has no console.
	cli := p.installClaude(npmShim)
	p.installGit()
	p.must(droverExe, "autostart", "on")
	require.Contains(t, p.registry(runKey), `"`+windowExe+`" --start-engine "`+dataFolder+`"`)
	p.must(droverExe, "quit")
	require.NoFileExists(t, p.Data.EndpointFile())
	p.must(windowExe, "--start-engine", dataFolder)
	require.FileExists(t, p.Data.EndpointFile())

	id := p.start("Fix the cart")
	turn := cli.Turn()
	p.Write(filepath.Join(p.host(turn.Dir), "a.txt"), "half done\n")
	p.must(p.installer, "/S")
	assert.True(t, turn.Alive(), "the upgrade stopped an agent")
	assert.True(t, strings.Contains(p.registry(`HKCU\Environment`), "REG_EXPAND_SZ    "+path+";"+programs+"\r\n"), "PATH must gain the folder once")

	require.Zero(t, p.uninstall())
	assert.False(t, turn.Alive())
	left, _ := os.ReadDir(p.host(programs))
	assert.Empty(t, left)
	assert.NoFileExists(t, p.host(shortcut))
	assert.NotContains(t, p.registry(uninstallKey), "DisplayName")
	assert.NotContains(t, p.registry(runKey), "drover")
	assert.True(t, strings.Contains(p.registry(`HKCU\Environment`), path+"\r\n"), "PATH must be as it was")

	p.must(p.installer, "/S")
	assert.Equal(t, task.Stopped, p.task("show", id).State)
	assert.Contains(t, p.must(droverExe, "diff", id), "+half done")
}
