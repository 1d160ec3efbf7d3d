package agents

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"drover/agents/proc"
	"drover/agents/sandbox"
)

// SignIns are JSON files with an entry for each provider. A confined CLI must write them to renew a token.
type SignIns struct {
	Paths []string
	// RunsPrograms reports whether an entry, as JSON without escapes or spaces, would make the CLI start a program.
	RunsPrograms func(entry []byte) bool
}

// SettingsReport names the settings that a confined turn changed.
type SettingsReport struct {
	// ChangedSettings are still as the turn left them. UndoneSettings are sign-in files whose new commands were taken out again.
	ChangedSettings []string `json:"changed_settings,omitempty"`
	UndoneSettings  []string `json:"undone_settings,omitempty"`
}

// WatchSettings looks after those of a CLI's settings that its sandbox cannot close. Call finish once the CLI has ended.
func (job Job) WatchSettings() (finish func() SettingsReport) {
	if job.Sandbox == nil {
		return func() SettingsReport { return SettingsReport{} }
	}
	env := job.Turn.Env
	state := job.state(env)
	digests := map[string][sha256.Size]byte{}
	open := state.openSettings(env)
	for _, path := range open {
		digests[path] = digestOf(path)
	}
	entries := map[string]signInEntries{}
	for _, path := range sandbox.Expand(env, state.SignIns.Paths...) {
		// A file that cannot be read has no entry to put back.
		entries[path], _ = readSignIns(path)
	}
	return func() (report SettingsReport) {
		report.ChangedSettings = slices.DeleteFunc(open, func(path string) bool { return digestOf(path) == digests[path] })
		for path, before := range entries {
			undone, err := state.SignIns.undoPrograms(path, before)
			switch {
			case err != nil:
				report.ChangedSettings = append(report.ChangedSettings, path)
			case undone:
				report.UndoneSettings = append(report.UndoneSettings, path)
			}
		}
		return report
	}
}

// openSettings returns the settings that a confined CLI can change for good.
func (s State) openSettings(env proc.Env) []string {
	settings := sandbox.Expand(env, s.Settings...)
	if !sandbox.CanMount() {
		return settings
	}
	return slices.DeleteFunc(settings, func(path string) bool {
		_, missing := os.Lstat(path)
		sealed := missing == nil && slices.Contains(sandbox.Expand(env, s.Sealed...), path)
		return sealed || slices.Contains(sandbox.Expand(env, s.StandIns...), filepath.Dir(path))
	})
}

type signInEntries map[string]json.RawMessage

func readSignIns(path string) (entries signInEntries, err error) {
	err = DecodeSettings(os.DirFS(filepath.Dir(path)), filepath.Base(path), &entries)
	return entries, err
}

// undoPrograms puts back each entry that has come to name a program, and keeps all else, such as renewed tokens.
func (s SignIns) undoPrograms(path string, before signInEntries) (undone bool, err error) {
	entries, err := readSignIns(path)
	if err != nil {
		return false, err
	}
	for name, entry := range entries {
		now := canonicalJSON(entry)
		if !s.RunsPrograms(now) || bytes.Equal(now, canonicalJSON(before[name])) {
			continue
		}
		undone = true
		delete(entries, name)
		if earlier, existed := before[name]; existed {
			entries[name] = earlier
		}
	}
	if !undone {
		return false, nil
	}
	content, err := json.MarshalIndent(entries, "", "  ")
	if err != nil {
		return false, err
	}
	// In place, because other sandboxes have this very file.
	return true, os.WriteFile(path, content, 0o600)
}

func canonicalJSON(text json.RawMessage) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	canonical, _ := json.Marshal(value)
	return canonical
}

// digestOf covers the names and contents of all at a path, and follows no link.
func digestOf(path string) [sha256.Size]byte {
	const largest = 1 << 20
	sum := sha256.New()
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() {
			target, _ := os.Readlink(name)
			fmt.Fprintln(sum, name, entry.Type(), target)
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
				content, _ := os.ReadFile(name)
				sum.Write(content)
			}
		}
		return nil
	})
	return [sha256.Size]byte(sum.Sum(nil))
}
