package worktree

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/golang/groupcache/lru"
)

const (
	mostAnswers   = 2048
	longestAnswer = 64 << 10
	memoryBudget  = 4 << 20
)

// memory keeps Git's latest short answers about objects, which never change.
type memory struct {
	mu      sync.Mutex
	answers lru.Cache
	// bytes is the length of all questions and answers.
	bytes int
}

func (m *memory) get(question string) (answer string, known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found, known := m.answers.Get(question)
	answer, _ = found.(string)
	return answer, known
}

func (m *memory) add(question, answer string) {
	size := len(question) + len(answer)
	if size > longestAnswer {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers.MaxEntries = mostAnswers
	m.answers.OnEvicted = m.deduct
	m.answers.Remove(question)
	m.answers.Add(question, answer)
	m.bytes += size
	for m.bytes > memoryBudget {
		m.answers.RemoveOldest()
	}
}

func (m *memory) deduct(key lru.Key, value any) {
	question, _ := key.(string)
	answer, _ := value.(string)
	m.bytes -= len(question) + len(answer)
}

// recall returns what ask does, which must depend on nothing but the ids in question.
func (r *Repo) recall(question string, ask func() (string, error)) (string, error) {
	if answer, known := r.remembered(question); known {
		return answer, nil
	}
	said, err := ask()
	if err == nil {
		r.remember(question, said)
	}
	return said, err
}

func (r *Repo) remembered(question string) (answer string, known bool) {
	return r.git.memory.get(r.path + "\x00" + question)
}

func (r *Repo) remember(question, answer string) {
	r.git.memory.add(r.path+"\x00"+question, answer)
}

// askObjects runs a command whose output depends only on some revisions. It remembers
// the output if they are whole ids, since a name may come to stand for something else.
func (r *Repo) askObjects(ctx context.Context, revisions []string, args ...string) (string, error) {
	ask := func() (string, error) { return r.main.text(ctx, args...) }
	if !areWholeIDs(revisions) {
		return ask()
	}
	return r.recall(strings.Join(args, "\x00"), ask)
}

// recallHistory is recall for a question that follows the parents of some revisions.
func (r *Repo) recallHistory(revisions []string, question string, ask func() (string, error)) (string, error) {
	// A fetch may give the commits of a shallow clone more history.
	if !areWholeIDs(revisions) || exists(filepath.Join(r.common, "shallow")) {
		return ask()
	}
	return r.recall(question, ask)
}

// askHistory is askObjects for a command that follows parents.
func (r *Repo) askHistory(ctx context.Context, revisions []string, args ...string) (string, error) {
	return r.recallHistory(revisions, strings.Join(args, "\x00"), func() (string, error) { return r.main.text(ctx, args...) })
}

func areWholeIDs(revisions []string) bool {
	const sha1Digits, sha256Digits = 40, 64
	return !slices.ContainsFunc(revisions, func(name string) bool {
		return len(name) != sha1Digits && len(name) != sha256Digits || strings.Trim(name, "0123456789abcdef") != ""
	})
}

// treeIfKnown returns the tree of a commit if that needs no process, and else the commit.
// Questions about files use it, so that commits of one tree share their answers.
func (r *Repo) treeIfKnown(id string) string {
	tree, _ := r.remembered(id)
	return cmp.Or(tree, id)
}

// noteTree remembers the tree of a commit that has just been made.
func (r *Repo) noteTree(commit, madeFrom string) {
	if tree, known := r.remembered(madeFrom); known {
		r.remember(commit, tree)
	}
}
