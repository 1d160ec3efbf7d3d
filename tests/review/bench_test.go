package review_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/harness"
	"drover/tests/reviewpage"
)

// source returns n lines of code, in which every line whose number is a multiple of step has word.
func source(seed, n, step int, word string) string {
	var text strings.Builder
	for i := range n {
		name := "total"
		if i%step == 0 {
			name = word
		}
		fmt.Fprintf(&text, "\tresult%d_%d, err := compute(ctx, request.%s, %d)\n", seed, i, name, i*7)
	}
	return text.String()
}

// measure times a review through the API against `git diff`, turn about. Each
// round edits the file first, so that nothing is remembered.
func measure(b *testing.B, base, work files, path string) {
	d := newDesk(b, base)
	d.attempt(work)
	watch, round := harness.Pairs{}, 0
	for b.Loop() {
		round++
		d.put(d.dir, files{path: work[path] + fmt.Sprintln(round)})
		watch.Time("git-diff", func() {
			git := d.Command("git", "-C", d.dir, "diff", "HEAD")
			git.Stdout = io.Discard
			require.NoError(b, git.Run())
		})
		var r reviewpage.Page
		watch.Time("list", func() { r = d.review() })
		watch.Time("list-again", func() { d.review() })
		var total int
		watch.Time("first-page", func() { total = r.Diff(path).Total })
		watch.Time("later-page", func() {
			_, err := d.client.Diff(d.Ctx, d.id, r.Shown(path), total/2, api.DiffPage)
			require.NoError(b, err)
		})
		require.Len(b, r.Files, len(work))
	}
	watch.Report(b)
}

func BenchmarkOneFileOf300000Lines(b *testing.B) {
	measure(b, files{"big.go": source(0, 200_000, 2, "before")}, files{"big.go": source(0, 200_000, 2, "after")}, "big.go")
}

func Benchmark5000Files(b *testing.B) {
	base, work := files{}, files{}
	for i := range 5000 {
		path := fmt.Sprintf("pkg%d/file%d.go", i/50, i)
		base[path], work[path] = source(i, 100, 25, "before"), source(i, 100, 25, "after")
	}
	measure(b, base, work, "pkg0/file0.go")
}
