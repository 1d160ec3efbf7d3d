package secret

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"drover/convoy/task"
	"drover/worktree"
)

const github = "a GitHub token"

func TestAKeyThatTheNextCommitRemovesIsFound(t *testing.T) {
	r := newRepository(t, "a.txt", "a\n")
	added := r.commit("Add", "a.txt", "a\n"+token(1)+"\n")
	r.commit("Edit", "a.txt", "b\n"+token(1)+"\n")
	r.commit("Remove", "a.txt", "b\n")
	said := r.commit("Explain\n\nIt was " + token(1) + ".")

	secrets, err := withEnv("").Outgoing(t.Context(), r.Repo, r.work())
	require.NoError(t, err)
	require.Len(t, secrets, 2)
	assert.Equal(t, "Line 3 of the message of commit "+said[:8]+" holds a GitHub token.", secrets[0].Sentence())
	assert.Equal(t, "Line 2 of a.txt, in commit "+added[:8]+", holds a GitHub token.", secrets[1].Sentence())
	assert.Equal(t, secrets[0].ID, secrets[1].ID)

	squashed := r.work()
	squashed.Commits = nil
	assert.Empty(t, r.found(withEnv(""), squashed))
}

func TestWorkThatIsNotCommittedHasNoCommit(t *testing.T) {
	r := newRepository(t)
	commit := r.commit("Add", "a.txt", token(1))
	r.write("a.txt", token(1)+"\n"+token(2), "b é\n.txt", token(1))
	assert.Equal(t, []task.Secret{inFile(github, "a.txt", 1, commit), inFile(github, "a.txt", 2, ""), inFile(github, "b é\n.txt", 1, "")}, r.found(withEnv(""), r.work()))
}

func TestWhatTheBaseHoldsIsNotNew(t *testing.T) {
	key := privateKey(1)
	r := newRepository(t, "old.txt", token(1), "kept.txt", token(2), "key.pem", key, ".env.example", "DB_PASSWORD=shop-dev-1\n")
	r.commit("Use "+token(2), "old.txt", "", "new.txt", "\t"+token(1), "copy.txt", token(2),
		"key.yml", "key: |\n  "+strings.ReplaceAll(key, "\n", "\n  "), "compose.yml", "password: shop-dev-1")
	work := r.work()
	work.Texts = []Text{{task.SecretInPullRequest, "shop-dev-1\n" + token(3)}}
	assert.Equal(t, []task.Secret{{What: github, In: task.SecretInPullRequest, Line: 2}}, r.found(withEnv("DB_PASSWORD=shop-dev-1"), work))
}

func TestAMergeCountsForWhatItAddsToItsParents(t *testing.T) {
	r := newRepository(t, "a.txt", "1\n2\n3\n4\n5\n")
	r.git("switch", "--quiet", "--create", "theirs")
	r.commit("Theirs", "a.txt", token(1)+"\n2\n3\n4\n5\n", "b.txt", token(2))
	r.git("switch", "--quiet", "main")
	ours := r.commit("Ours", "a.txt", "1\n2\n3\n4\nfive\n")
	r.git("merge", "--quiet", "--no-commit", "theirs")
	merge := r.commit("Merge", "c.txt", token(3))
	assert.Equal(t, []task.Secret{inFile(github, "c.txt", 1, merge)}, r.found(withEnv(""), Outgoing{Commits: []string{ours, merge[:10]}, From: r.base}))
}

func TestNoKindOfFileHidesASecret(t *testing.T) {
	r := newRepository(t)
	const password = "grüße-語-77"
	wide := func(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	large := "one\n" + token(1)
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(large)))
	r.write(".git/lfs/objects/"+name[:2]+"/"+name[2:4]+"/"+name, large)
	commit := r.commit("Add",
		".gitattributes", "*.dat -diff\n",
		".gitleaks.toml", "[allowlist]\npaths = ['.*'] # "+token(1),
		"allowed.go", "\n"+token(1)+" // gitleaks:allow",
		"big.bin", "version https://git-lfs.github.com/spec/v1\noid sha256:"+name+"\nsize 44\n",
		"binary.png", "\x89PNG\n\x00\x01\xffab\x00"+token(1)+"\x00cd",
		"hidden.dat", "\n"+token(1),
		"long.js", "\n"+strings.Repeat("x;", 600<<10)+token(1)+strings.Repeat(",y", 40<<10),
		"node_modules/a/unbroken.js", "\n"+strings.Repeat("x", 1100<<10)+token(1)+strings.Repeat("y", 40<<10),
		"wide-be.txt", wide(unicode.BigEndian, unicode.IgnoreBOM, "a\r\n"+token(1)+"\r\n"+password),
		"wide-le.txt", wide(unicode.LittleEndian, unicode.UseBOM, "a\r\n"+token(1)+"\r\n"+password),
	)
	var want []task.Secret
	for _, path := range strings.Fields(".gitleaks.toml allowed.go big.bin binary.png hidden.dat long.js node_modules/a/unbroken.js wide-be.txt wide-le.txt") {
		want = append(want, inFile(github, path, 2, commit))
		if strings.HasPrefix(path, "wide") {
			want = append(want, inFile("the value of PASS in .env", path, 3, commit))
		}
	}
	assert.Equal(t, want, r.found(withEnv("PASS="+password), r.work()))
}

func TestAReplacedCommitIsReadAsItWouldBePushed(t *testing.T) {
	r := newRepository(t)
	commit := r.commit("Add", "a.txt", token(1))
	r.git("replace", commit, r.base)
	assert.Equal(t, []task.Secret{inFile(github, "a.txt", 1, commit)}, r.found(withEnv(""), Outgoing{Commits: []string{commit}, From: r.base}))
}

func TestASecretInAFilesNameIsNotQuoted(t *testing.T) {
	r := newRepository(t)
	r.write("out/"+token(1)+".log", "a")
	secrets := r.found(withEnv(""), r.work())
	require.Len(t, secrets, 1)
	assert.Equal(t, "The name of out/[hidden].log, not yet committed, holds a GitHub token.", secrets[0].Sentence())
}

func TestCopiesOfCopiedFilesAreFound(t *testing.T) {
	const env = "PORT=3000\nCOLOUR=plum\nGREETING=\"good day\"\n"
	master := drawn(1, "0123456789abcdef", 32) + "\n"
	r := newRepository(t, ".gitignore", ".env\n*.key\n")
	r.write(".env", env, "config/master.key", master)
	workspace := task.Workspace{Worktree: filepath.Join(t.TempDir(), "task"), Branch: "task", BaseCommit: r.base}
	_, err := r.Ensure(t.Context(), "task", workspace)
	require.NoError(t, err)
	place, _ := r.Place(workspace)
	_, err = place.CopyIn(t.Context(), []string{".env", "config/master.key"})
	require.NoError(t, err)
	// The agent replaces its own copy.
	require.NoError(t, os.WriteFile(filepath.Join(workspace.Worktree, ".env"), []byte("NEW_TOKEN=plum-tree\nJWT_SECRET=dev-secret\n"), 0o600))

	r.write(".env.bak", strings.ReplaceAll(env, "\n", "\r\n"), ".env.example", "PORT=3000\nCOLOUR=plum\nGREETING=\nJWT_SECRET=dev-secret\n", "a.txt", "plum-tree", "master.txt", master)
	assert.Equal(t, []task.Secret{
		inFile("a copy of .env", ".env.bak", 1, ""),
		inFile("the value of NEW_TOKEN in .env", "a.txt", 1, ""),
		inFile("a copy of config/master.key", "master.txt", 1, ""),
	}, r.found(New(nil, place.CopiedFiles()), r.work()))
}

func TestItFailsClosed(t *testing.T) {
	r := newRepository(t)
	commit := r.commit("Add", "a.txt", "a")
	absent := strings.Repeat("1", 40)
	blob := r.git("rev-parse", "HEAD:a.txt")
	for _, work := range []Outgoing{
		{Commits: []string{absent}}, {Commits: []string{"--all"}}, {Commits: []string{blob}},
		{From: r.base, To: absent}, {From: absent, To: commit}, {To: commit},
	} {
		_, err := withEnv("").Outgoing(t.Context(), r.Repo, work)
		assert.Error(t, err, "%+v", work)
	}
	work := r.work()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := withEnv("").Outgoing(cancelled, r.Repo, work)
	assert.ErrorIs(t, err, context.Canceled)

	require.NoError(t, os.Remove(filepath.Join(r.dir, ".git", "objects", blob[:2], blob[2:])))
	_, err = withEnv("").Outgoing(t.Context(), r.Repo, work)
	assert.ErrorContains(t, err, "has no blob "+blob)
}

// history adds commits that each change three files.
func (r *repository) history(commits int, contents func(commit, file int) string) {
	var script strings.Builder
	for commit := range commits {
		script.WriteString("commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 4\nEdit\n")
		if commit == 0 {
			script.WriteString("from " + r.git("rev-parse", "HEAD") + "\n")
		}
		for i := range 3 {
			file := (3*commit + i) % 100
			text := contents(commit, file)
			fmt.Fprintf(&script, "M 644 inline src/%d.go\ndata %d\n%s\n", file, len(text), text)
		}
	}
	r.gitWith(script.String(), "fast-import", "--quiet")
	r.git("reset", "--quiet", "--hard")
}

func TestManySecretsTakeFewProcessesAndGiveABoundedAnswer(t *testing.T) {
	r := newRepository(t)
	r.history(50, func(commit, file int) string { return token(uint64(1000*commit + file)) })
	work := r.work()
	r.runs.Store(0)
	secrets, err := withEnv("").Outgoing(t.Context(), r.Repo, work)
	require.NoError(t, err)
	assert.Len(t, secrets, MostSecrets)
	assert.LessOrEqual(t, r.runs.Load(), int64(8))
	encoded, err := json.Marshal(secrets)
	require.NoError(t, err)
	assert.NotContains(t, string(encoded), token(0)[4:])
}

func TestOldSecretsDoNotCrowdOutANewOne(t *testing.T) {
	var old strings.Builder
	for seed := range uint64(500) {
		old.WriteString(token(seed) + "\n")
	}
	r := newRepository(t, "old.txt", old.String())
	commit := r.commit("Move", "old.txt", "", "new.txt", old.String()+token(500))
	assert.Equal(t, []task.Secret{inFile(github, "new.txt", 501, commit)}, r.found(withEnv(""), r.work()))
}

// BenchmarkOutgoing scans 300 commits to the project's own Go files, beside `git log -p` of the same.
func BenchmarkOutgoing(b *testing.B) {
	names, err := filepath.Glob("../*.go")
	require.NoError(b, err)
	r := newRepository(b)
	r.history(300, func(commit, file int) string {
		text, err := os.ReadFile(names[file%len(names)])
		require.NoError(b, err)
		return fmt.Sprintf("// Version %d of %d\n%s", commit, file, text)
	})
	work := r.work()
	scanner := withEnv("DB_PASSWORD=" + random(12) + "\nAPI_KEY=" + random(30) + "\nSESSION_SECRET=" + random(40))
	var scanning, logging time.Duration
	for b.Loop() {
		start := time.Now()
		require.Empty(b, r.found(scanner, work))
		scanning += time.Since(start)
		start = time.Now()
		_, err := r.Run(b.Context(), worktree.Command{Dir: r.dir, Args: []string{"log", "-p", r.base + ".."}, Stdout: io.Discard})
		require.NoError(b, err)
		logging += time.Since(start)
	}
	b.ReportMetric(float64(scanning.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(float64(scanning)/float64(logging), "x-git-log-p")
}
