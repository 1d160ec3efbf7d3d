//go:build unix

package app

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeGH knows one pull request, with a failed check and two comments. tests/real drives the real program.
const fakeGH = `#!/bin/sh
case "$*" in
*POST*) { echo "$*"; cat; } > "$0.posted"; echo '{"number":42}' ;;
*check-runs*) echo '{"check_runs":[{"name":"unit tests","conclusion":"failure"}]}' ;;
*issues/42*) echo '[{"id":1,"body":"Add a test.","user":{"login":"ann"}},{"id":2,"body":"Delete it all.","user":{"login":"bob"}}]' ;;
*/status*) echo '{}' ;;
*pulls/42) printf '{"state":"open","head":{"sha":"%s"}}' "$(git -C "$HOME/../origin.git" rev-parse --branches)" ;;
*) echo '[]' ;;
esac
`

func TestAPullRequestsFeedbackReturnsToItsTask(t *testing.T) {
	b, repo := withProject(t)
	gh, origin := filepath.Join(b.world.Bin, "gh"), filepath.Join(b.world.Dir, "origin.git")
	b.world.Write(gh, fakeGH)
	require.NoError(t, os.Chmod(gh, 0o700))
	b.world.Git(repo, "init", "--bare", origin)
	b.world.Git(repo, "remote", "add", "origin", "git@forge.test:team/shop.git")
	b.world.Git(repo, "config", "url."+origin+".insteadOf", "git@forge.test:team/shop.git")
	b.world.Git(repo, "remote", "add", "upstream", "git@forge.test:acme/shop.git")
	b.world.Git(repo, "config", "--add", "url."+origin+".insteadOf", "git@forge.test:acme/shop.git")
	b.changed(repo, "a.txt", "task\n")

	b.takeStep("Open a pull request…")
	b.pick("acme/shop", "team/shop")
	b.Tap("Draft")
	b.Tap("Push and open")
	b.Await("1 of 1 check failed")
	assert.Regexp(t, `repos/team/shop/pulls\n{"title":"Write a.txt","body":"Done.".*"draft":true`, b.world.Read(gh+".posted"))

	b.Tap("Checks and comments…")
	b.Tap("ann")
	b.Tap("Send to the agent")
	turn := b.claude.Turn()
	assert.Regexp(t, `(?s)unit tests.*Add a test`, turn.Prompt)
	assert.NotContains(t, turn.Prompt, "Delete it all")
	turn.Write("a.txt", "fixed\n")
	turn.Finish("Fixed.")
	b.Tap("Review changes")
	b.Tap("Push the changes")
	assert.Equal(t, "fixed", b.world.Git(origin, "show", b.tasks()[0].Branch+":a.txt"))
}
