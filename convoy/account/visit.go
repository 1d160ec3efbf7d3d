package account

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"drover/agents/proc"
	"drover/convoy/task"
)

const (
	// shortestScrubbed tells a key from a word such as "ollama", which people give
	// to local servers, and which a CLI's settings may hold for another reason.
	shortestScrubbed = 16
	largestScrubbed  = 256 << 20
	// clockSlack covers file systems that keep coarse times.
	clockSlack = 3 * time.Second
)

// Visit is one run of a CLI in an account's home. A nil Visit stands for the
// CLI's own sign-in, and its methods do nothing.
type Visit struct {
	account Account
	traces  Traces
	left    sync.Once
}

// Traces says what a visit leaves in the account's home. It holds the key, so it is never stored.
type Traces struct {
	Home      string    `json:"home"`
	Key       string    `json:"key"`
	Began     time.Time `json:"began"`
	GitConfig string    `json:"git_config"`
}

// Enter returns the environment in which the CLI runs in dir, given the user's
// own. The caller must call Leave once the CLI has exited.
func (a Account) Enter(ctx context.Context, user proc.Env, dir string) (proc.Env, *Visit, error) {
	key, err := a.Unlock(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := a.makeFolders(); err != nil {
		return nil, nil, err
	}
	if err := a.linkKeychain(user); err != nil {
		return nil, nil, err
	}
	config, err := gitConfig(ctx, user, dir)
	if err != nil {
		return nil, nil, err
	}
	// A file for each visit, since conditional includes differ between repositories.
	traces := Traces{Home: a.Home, Key: key, Began: time.Now(), GitConfig: a.path(".gitconfig-" + rand.Text())}
	if err := os.WriteFile(traces.GitConfig, config, 0o600); err != nil {
		return nil, nil, err
	}
	return a.environment(user, key).With("GIT_CONFIG_GLOBAL=" + traces.GitConfig), &Visit{account: a, traces: traces}, nil
}

// Adopted stands for a visit that an earlier engine began. Its runner removes the traces.
func (a Account) Adopted() *Visit { return &Visit{account: a} }

// Traces lets another process do what Leave does.
func (v *Visit) Traces() Traces {
	if v == nil {
		return Traces{}
	}
	return v.traces
}

// Leave removes the visit's traces. Only the first call counts.
func (v *Visit) Leave() {
	if v != nil {
		v.left.Do(v.traces.Remove)
	}
}

// Remove blanks the key out of what the CLI wrote in the home: its own record of
// a conversation holds whatever a command printed.
func (t Traces) Remove() {
	_ = os.Remove(t.GitConfig)
	if len(t.Key) < shortestScrubbed {
		return
	}
	_ = filepath.WalkDir(t.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && info.Size() <= largestScrubbed && info.ModTime().After(t.Began.Add(-clockSlack)) {
				scrub(path, []byte(t.Key))
			}
		}
		return nil
	})
}

// scrub overwrites in place and keeps the length, because another attempt may
// be appending to the file. It spares what is not text: a database has checksums.
func scrub(path string, key []byte) {
	content, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(content, key) || bytes.IndexByte(content, 0) >= 0 {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	for at := 0; ; at += len(key) {
		next := bytes.Index(content[at:], key)
		if next < 0 {
			return
		}
		at += next
		_, _ = file.WriteAt(bytes.Repeat([]byte("x"), len(key)), int64(at))
	}
}

// Advise corrects advice that was written for the CLI's own sign-in and settings.
func (v *Visit) Advise(verdict task.Verdict) task.Verdict {
	switch {
	case v == nil:
	case verdict.Reason == task.Auth:
		verdict.Advice = fmt.Sprintf("Give the account a working key with `%s`, then continue.", v.account.SetKeyCommand())
	default:
		verdict.Advice = strings.ReplaceAll(verdict.Advice, "`~/", "`"+filepath.ToSlash(v.account.Home)+"/")
	}
	return verdict
}
