package worktree

import (
	"sync"

	"github.com/golang/groupcache/lru"
)

const (
	mostAnswers   = 128
	longestAnswer = 64 << 10
)

// memory keeps Git's latest short answers about objects, which never change.
type memory struct {
	mu      sync.Mutex
	answers lru.Cache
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
	m := &r.git.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	found, known := m.answers.Get(r.path + "\x00" + question)
	answer, _ = found.(string)
	return answer, known
}

func (r *Repo) remember(question, answer string) {
	m := &r.git.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers.MaxEntries = mostAnswers
	if len(answer) <= longestAnswer {
		m.answers.Add(r.path+"\x00"+question, answer)
	}
}
