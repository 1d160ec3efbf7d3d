package projects_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
)

// shape is a kind of repository, with what happens to it. Every field is optional.
type shape struct {
	// before may point the shop at another repository.
	before func(s *shop)
	// during runs after the agent has changed a.txt, and after once it has finished.
	during func(s *shop, turn *fakecli.Turn)
	after  func(s *shop, t api.Task)
	merged func(s *shop)

	title    string
	warnings []string
	// target is main unless set, and into says that the merge must be told it.
	target string
	into   bool
}

func (s *shop) clone(options ...string) {
	s.commit("dir/c.txt", "c\n")
	s.Git(s.repo, "config", "uploadpack.allowFilter", "true")
	clone := filepath.Join(s.Dir, "clone")
	s.Git(s.Dir, append(append([]string{"clone"}, options...), "file://"+s.repo, clone)...)
	s.repo = clone
}

func (s *shop) hook(name, script string) {
	path := filepath.Join(s.repo, ".git", "hooks", name)
	s.Write(path, "#!/bin/sh\n"+script+"\n")
	require.NoError(s.T, os.Chmod(path, 0o700))
}

func (s *shop) addSubmodule() {
	s.Git(s.Dir, "config", "--global", "protocol.file.allow", "always")
	s.Git(s.repo, "submodule", "add", s.Repo("library"), "lib")
	s.commit()
}

func (s *shop) useLFS() {
	_, err := exec.LookPath("git-lfs")
	require.NoError(s.T, err, "install Git LFS, or run the tests with `make test`")
	s.Git(s.repo, "lfs", "install")
	s.Git(s.repo, "lfs", "track", "*.bin")
	s.commit("model.bin", "old weights\x00")
}

func (s *shop) moveRepo(name string) (old string) {
	old = s.repo
	s.repo = filepath.Join(s.Dir, name)
	require.NoError(s.T, os.Rename(old, s.repo))
	return old
}

// shapes joins traits that do not bear on each other, since each shape takes an engine of its own.
// The tests of package worktree go further into each trait.
var shapes = map[string]shape{
	"a shallow, partial and sparse clone, with diff settings, where the agent switches branch": {
		before: func(s *shop) {
			s.clone("--depth=1", "--filter=blob:none", "--sparse", "-c", "diff.external=false", "-c", "diff.noprefix=true", "-c", "color.ui=always")
		},
		during: func(s *shop, turn *fakecli.Turn) {
			assert.NoDirExists(s.T, filepath.Join(turn.Dir, "dir"))
			s.Git(turn.Dir, "switch", "-c", "other")
			s.Git(turn.Dir, "commit", "-am", "Mine")
		},
		merged: func(s *shop) {
			assert.Equal(s.T, "c", s.Git(s.repo, "show", "main:dir/c.txt"))
			assert.NotEmpty(s.T, s.Git(s.repo, "branch", "--list", "other"))
		},
	},
	"bare, where the agent leaves a rebase half done": {
		before: func(s *shop) { s.clone("--bare") },
		during: func(s *shop, turn *fakecli.Turn) {
			s.Git(turn.Dir, "commit", "-am", "Mine")
			assert.NotZero(s.T, s.Finish(s.Command("git", "-C", turn.Dir, "rebase", "--exec", "false", "HEAD~")).Code)
		},
		warnings: []string{"middle of a rebase"},
		after: func(s *shop, t api.Task) {
			s.Refused(s.on(t.ID, "merge"), "Finish or abort the rebase")
			s.Git(t.Worktree, "rebase", "--continue")
		},
	},
	"SHA-256, one empty commit, a branch called drover, and names in any script": {
		title: "設計を直す", target: "幹/trunk",
		before: func(s *shop) {
			s.repo = filepath.Join(s.Dir, "mon dépôt 設計")
			s.Git(s.Dir, "init", "--object-format=sha256", "-b", "幹/trunk", s.repo)
			s.Refused(s.Drover("project", "add", s.repo), "no commits yet")
			s.Git(s.repo, "commit", "--allow-empty", "-m", "Nothing")
			s.Git(s.repo, "branch", "drover")
		},
		during: func(_ *shop, turn *fakecli.Turn) { turn.Write("設計 メモ/é.md", "note\n") },
		merged: func(s *shop) { assert.Equal(s.T, "note\n", s.Read(s.repo, "設計 メモ", "é.md")) },
	},
	"LFS and a submodule": {
		before: func(s *shop) {
			s.addSubmodule()
			s.useLFS()
		},
		during: func(s *shop, turn *fakecli.Turn) {
			assert.Equal(s.T, "b\n", s.Read(turn.Dir, "lib", "b.txt"))
			assert.Equal(s.T, "old weights\x00", s.Read(turn.Dir, "model.bin"))
			turn.Write("model.bin", "new weights\x00")
		},
		merged: func(s *shop) {
			assert.Equal(s.T, "new weights\x00", s.Read(s.repo, "model.bin"))
			assert.Contains(s.T, s.Git(s.repo, "show", "main:model.bin"), "oid sha256:")
		},
	},
	"a linked worktree, autocrlf, submodules turned off, and the task's worktree deleted": {
		target: "side",
		before: func(s *shop) {
			s.addSubmodule()
			s.Git(s.repo, "config", "core.autocrlf", "true")
			linked := filepath.Join(s.Dir, "linked")
			s.Git(s.repo, "worktree", "add", "-b", "side", linked)
			s.repo = linked
			s.set("--submodules=false")
		},
		during: func(s *shop, turn *fakecli.Turn) {
			assert.NoFileExists(s.T, filepath.Join(turn.Dir, "lib", "b.txt"))
			assert.Equal(s.T, "b\r\n", s.Read(turn.Dir, "b.txt"))
			turn.Write("a.txt", "new\r\n")
		},
		after: func(s *shop, t api.Task) {
			s.Git(s.repo, "worktree", "lock", t.Worktree)
			s.remove(t.Worktree)
		},
	},
	"a detached HEAD, a lost submodule, a failing post-checkout hook and a nested repository": {
		into: true,
		before: func(s *shop) {
			s.addSubmodule()
			s.remove(s.Dir, "library")
			s.Git(s.repo, "switch", "--detach")
			s.hook("post-checkout", "echo broken pipe; exit 141")
		},
		during:   func(s *shop, turn *fakecli.Turn) { s.Git(turn.Dir, "clone", s.repo, "inner") },
		warnings: []string{"The submodule lib could not be filled", "broken pipe", "inner"},
		after:    func(s *shop, t api.Task) { s.Refused(s.on(t.ID, "merge"), "Choose the branch") },
		merged:   func(s *shop) { assert.Empty(s.T, s.Git(s.repo, "ls-tree", "main", "inner")) },
	},
	"a repository that moves twice": {after: func(s *shop, t api.Task) {
		old := s.moveRepo("moved")
		s.Refused(s.on(t.ID, "merge"), "moved")
		assert.True(s.T, s.project("show", "shop").Missing)
		s.Git(s.Dir, "clone", s.repo, "fresh")
		s.Refused(s.Drover("project", "move", old, "fresh"), "fresh clone")
		s.Must("project", "move", old, s.repo)
		assert.Equal(s.T, "M a.txt", s.Git(t.Worktree, "status", "--short"))
		assert.NotEqual(s.T, t.Project, s.project("add", s.Repo("shop")).ID)

		s.moveRepo("moved again")
		assert.Equal(s.T, t.Project, s.project("add", s.repo).ID, "adding it again finds it too")
	}},
}

func TestEveryShapeOfRepositoryRunsDiffsAndMerges(t *testing.T) {
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			s := new(newShop(t))
			if shape.before != nil {
				shape.before(s)
			}
			id := s.Start("claude", s.repo, cmp.Or(shape.title, "Change a.txt"), "--check", "grep -q new a.txt").ID
			turn := s.agent.Turn()
			turn.Write("a.txt", "new\n")
			if shape.during != nil {
				shape.during(s, turn)
			}
			turn.Finish("Done.")
			ready := s.Settled(id, task.Ready, "")
			for _, warning := range shape.warnings {
				assert.Contains(t, s.warnings(id), warning)
			}
			if shape.after != nil {
				shape.after(s, ready)
			}
			assert.Regexp(t, `\n\+\+\+ b/a.txt\n@@ .*\n(-a\n)?\+new\n`, s.do(id, "diff"))

			target, merge := cmp.Or(shape.target, "main"), []string{"merge"}
			if shape.into {
				merge = append(merge, "--into", target)
			}
			s.do(id, merge...)
			assert.Equal(t, "new", s.Git(s.repo, "cat-file", "blob", target+":a.txt"))
			assert.NoDirExists(t, ready.Worktree)
			assert.Empty(t, s.Git(s.repo, "branch", "--list", ready.Branch))
			if s.Git(s.repo, "rev-parse", "--is-bare-repository") == "false" {
				assert.Empty(t, s.Git(s.repo, "status", "--porcelain"))
			}
			if shape.merged != nil {
				shape.merged(s)
			}
		})
	}
}

func TestTwentyTasksStartedAtOnceAllGetTheirWorktree(t *testing.T) {
	const tasks = 20
	s := new(newShop(t))
	s.clone()
	require.NoError(t, s.Client().SetSettings(s.Ctx, api.Settings{Concurrency: tasks}))
	s.Must("agents")
	var starting []*exec.Cmd
	for range tasks {
		run := s.Command(s.Program, "run", "--detach", "--agent", "claude", "--repo", s.repo, "--base", "origin/main", "The same title")
		require.NoError(t, run.Start())
		starting = append(starting, run)
	}
	for _, run := range starting {
		require.NoError(t, run.Wait())
	}
	var turns []*fakecli.Turn
	for range tasks {
		turns = append(turns, s.agent.Turn())
	}
	assert.Equal(t, 1+tasks, strings.Count(s.Git(s.repo, "worktree", "list", "--porcelain"), "\nbranch "))
	for i, turn := range turns {
		turn.Write(fmt.Sprint("task", i), "done\n")
		turn.Finish("Done.")
	}
	for _, turn := range turns {
		assert.Equal(t, 1, s.Settled(task.ID(turn.Getenv("DROVER_TASK")), task.Ready, "").Stat.Files)
	}
}

func TestABaseThatDiffersFromItsUpstreamIsPointedOut(t *testing.T) {
	s := new(newShop(t))
	s.clone()
	s.commit("b.txt", "local\n")
	started := s.Drover("run", "--detach", "--agent", "claude", "--repo", s.repo, "Do it")
	assert.Contains(t, started.Stderr, s.Git(s.repo, "rev-parse", "--short=7", "main")+", and main is 1 commit ahead of origin/main")
}
