package grant_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/grant"
	"drover/convoy/task"
)

func TestOnlyTheUsersLeaveLetsACLIRunAConfinedCommand(t *testing.T) {
	a := withPrefixes(t, "tail", "go test")
	a.Grants = append(a.Grants, task.Grant{ID: "exact", Request: run("git status")})
	a.Own = []grant.Command{{Text: "make free", Folder: a.Top}}
	for _, text := range []string{"sh check.sh", "go test ./...", "./x >log # why"} {
		a.Confined = append(a.Confined, grant.Command{Text: text, Folder: a.Top})
	}
	redirected := task.Decision{By: task.ByProject}
	for command, want := range map[string]task.Decision{
		"sh check.sh": redirected, "bash -lc 'sh check.sh 2>&1'": redirected, "./x >log # why": redirected,
		"sh check.sh | tail -5": redirected, "git status && sh check.sh": redirected, "go test ./a; (sh check.sh)": redirected, "make free || sh check.sh": redirected,
		"make free":            {Allow: true, By: task.ByProject},
		"go test ./... | tail": {Allow: true, By: task.ByGrant},
		"sh check.sh; rm x":    {},
	} {
		decision, covered := a.Decide(run(command))
		assert.Equal(t, want, decision, command)
		assert.Equal(t, want.By != "", covered, command)
	}
	assert.Equal(t, []string{"head"}, a.Suggest(run("sh check.sh | head")), "no grant is suggested that would let the check out")
}
