//go:build unix

package manual

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/harness"
)

func TestExamplesRun(t *testing.T) {
	t.Parallel()
	for _, p := range manual(t) {
		if slices.ContainsFunc(p.blocks, func(b block) bool { return slices.ContainsFunc(b.commands(), runs) }) {
			t.Run(p.path, func(t *testing.T) {
				t.Parallel()
				require.NoError(t, newReader(t, p).follow(p))
			})
		}
	}
}

func TestAWrongExampleIsFound(t *testing.T) {
	t.Parallel()
	r := newReader(t, page{})
	follow := func(markdown string) error { return r.follow(parse("sample.md", markdown)) }
	assert.ErrorContains(t, follow("```sh\ndrover version\ndrover show nothing\n```"), "`drover show nothing` exited with 2, not 0")
	assert.ErrorContains(t, follow("```\ndrover version    # exits 3\n```"), "exited with 0, not 3")
	assert.ErrorContains(t, follow("```sh\ndrover run --agent claude --mode default \"Fix it\"\n```"), "exited with 3, not 0")
	assert.ErrorContains(t, follow("```toml .drover.toml\ncheck = [\"true\"]\n```"), "the sample .drover.toml")
	assert.NoError(t, follow("```sh\ndrover show nothing    # needs a task\n```"))
}

var (
	needs       = regexp.MustCompile(`\s# needs \w`)
	placeholder = regexp.MustCompile(`\b(TASK|CONVOY)\b`)
)

// runs leaves out other programs, which could install or publish something.
func runs(line string) bool { return len(callsOf("drover", line)) > 0 && !needs.MatchString(line) }

// follow does what a page shows, up to the first example that is wrong.
func (r *reader) follow(p page) error {
	for _, b := range p.blocks {
		if b.file != "" {
			if err := r.save(b); err != nil {
				return err
			}
		}
		for _, line := range b.commands() {
			if runs(line) || strings.HasPrefix(line, "cd ~") {
				if err := r.enter(line); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *reader) save(sample block) error {
	r.Write(filepath.Join(r.shop, sample.file), sample.text)
	r.Git(r.shop, "add", sample.file)
	r.Git(r.shop, "commit", "-m", "Add "+sample.file)
	// A fault in this file stops only a task, and the page may start none.
	if sample.file == ".drover.toml" {
		shown := harness.Decode[api.ProjectDetail](r.World, r.Drover("project", "show", r.shop, "--json"))
		if len(shown.Problems) > 0 {
			return fmt.Errorf("the sample %s has problems: %s", sample.file, shown.Problems)
		}
	}
	return nil
}

// Each line has a shell of its own, which hands its variables and its folder to the next.
const (
	beforeLine = `set -a; . "$0"; `
	afterLine  = "\n" + `status=$?; { export -p; echo "cd '$PWD'"; } >"$0"; exit $status`
)

func (r *reader) enter(line string) error {
	want := 0
	for _, status := range captures(`\s# exits (\d)`, line) {
		want, _ = strconv.Atoi(status)
	}
	typed := placeholder.ReplaceAllStringFunc(line, r.newest)
	shell := r.Command("sh", "-c", beforeLine+typed+afterLine, r.shellState)
	if strings.HasPrefix(line, "drover bridge ") {
		turn := r.claude.working()
		shell = r.Command("sh", "-c", typed)
		shell.Dir, shell.Env = turn.Dir, turn.Env
	}
	result := r.Finish(shell)
	r.T.Logf("$ %s\n%s%s", typed, result.Stderr, result.Stdout)
	if result.Code != want {
		return fmt.Errorf("`%s` exited with %d, not %d:\n%s%s", line, result.Code, want, result.Stderr, result.Stdout)
	}
	return nil
}

func (r *reader) newest(placeholder string) string {
	list := []string{"list", "--json"}
	if placeholder == "CONVOY" {
		list = append([]string{"convoy"}, list...)
	}
	listed := harness.Decode[[]struct{ ID string }](r.World, r.Drover(list...))
	require.NotEmpty(r.T, listed, "the page uses %s before it has made one", placeholder)
	return listed[0].ID
}
