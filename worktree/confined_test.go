package worktree

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWorktreeIsConfinedWhileOthersComeAndGo(t *testing.T) {
	f := newFixture(t)
	s := f.repo.locate(f.start("t1").Worktree)
	var done atomic.Bool
	var others sync.WaitGroup
	others.Go(func() {
		for !done.Load() {
			_ = f.repo.locks.admin.do(f.ctx, func() error {
				f.repo.forgetConfinements()
				return nil
			})
		}
	})
	for range 8 {
		assert.NoError(t, f.repo.noteConfinement(&s, confinement{}))
	}
	done.Store(true)
	others.Wait()
	assert.NotNil(t, confinementOf(s.gitDir))
}
