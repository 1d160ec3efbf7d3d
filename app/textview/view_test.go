package textview

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/app/theme"
)

var mono = Style{Mono: true}

func useTheme(t testing.TB) { test.NewTempApp(t).Settings().SetTheme(theme.Theme{}) }

// shown returns a view of 400 by 200, which holds ten rows.
func shown(t testing.TB, rows []Row) (*View, fyne.Window) {
	useTheme(t)
	v := New()
	w := test.NewTempWindow(t, v)
	w.SetPadded(false)
	w.Resize(fyne.NewSize(400, 200))
	v.SetRows(rows)
	return v, w
}

func numbered(from, to int) []Row {
	rows := make([]Row, 0, to-from)
	for i := from; i < to; i++ {
		rows = append(rows, Row{Spans: []Span{{fmt.Sprint("row ", i), mono}}})
	}
	return rows
}

// drawn returns every string that Fyne is given.
func drawn(v *View) (texts []string) {
	for _, o := range v.painter.Objects() {
		if text, ok := o.(*canvas.Text); ok {
			texts = append(texts, text.Text)
		}
	}
	return texts
}

func TestOnlyRowsInSightAreMeasuredAndDrawn(t *testing.T) {
	rows := numbered(0, 100_000)
	for i := range rows {
		rows[i].Wrap = true
	}
	v, _ := shown(t, rows)
	v.ScrollToRow(50_000)
	assert.Len(t, drawn(v), 10)
	assert.Equal(t, "row 50000", drawn(v)[0])
	assert.Less(t, len(v.layouts), 30)
}

func TestFollowsTheEndUntilScrolledUp(t *testing.T) {
	v, _ := shown(t, nil)
	v.Follow = true
	v.Apply(Edit{Rows: numbered(0, 50)})
	assert.Contains(t, drawn(v), "row 49")

	v.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.Delta{DY: 25}})
	before := drawn(v)
	v.Apply(Edit{From: 50, To: 50, Rows: numbered(50, 60)})
	assert.Equal(t, before, drawn(v))

	v.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
	v.Apply(Edit{From: 60, To: 60, Rows: numbered(60, 70)})
	assert.Contains(t, drawn(v), "row 69")
}

func TestEditsElsewhereKeepThePlaceAndTheSelection(t *testing.T) {
	v, _ := shown(t, numbered(100, 200))
	v.Find("row 150", Here)
	before := drawn(v)
	v.Apply(Edit{Rows: numbered(0, 100)})
	v.Apply(Edit{From: 0, To: 20}, Edit{From: 170, To: 180})
	assert.Equal(t, before, drawn(v))
	assert.Equal(t, "row 150", v.SelectedText())
}

func TestWhatFyneCannotDrawIsSpelledOut(t *testing.T) {
	for text, want := range map[string]string{
		"a\rb":           "a<CR>b",
		"a\x00b":         "a<NUL>b",
		"if \u202eadmin": "if <U+202E>admin",
		"caf\xe9":        "caf<0xE9>",
		"\x1b[8mhidden":  "<ESC>[8mhidden",
		"設\tx":           "設  x",
		"🙂\tx\ty":        "🙂  x   y",
	} {
		var got strings.Builder
		for _, p := range (&Row{Spans: []Span{{text, mono}}}).pieces() {
			got.WriteString(p.text)
		}
		assert.Equal(t, want, got.String())
	}
}

func TestLinesDropOnlyColoursAndCRLF(t *testing.T) {
	var got []string
	for _, r := range (Row{}).Lines("\x1b[31mred\x1b[0m\r\n\x1b]0;never ends\nkept\n", mono) {
		got = append(got, r.Text())
	}
	assert.Equal(t, []string{"red", "\x1b]0;never ends", "kept"}, got)
}

func TestALongLineIsCutAndLabelledButCopiedWhole(t *testing.T) {
	line := strings.Repeat("x", 1<<20)
	v, _ := shown(t, []Row{{Spans: []Span{{line, mono}}}})
	v.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.Delta{DX: -1e6}})
	assert.Contains(t, strings.Join(drawn(v), ""), "1047576 more bytes not shown")
	for _, text := range drawn(v) {
		assert.LessOrEqual(t, len(text), maxRun)
	}
	v.SelectAll()
	assert.Equal(t, line, v.SelectedText())
}

func anyText() *rapid.Generator[string] {
	atom := rapid.SampledFrom([]string{"a", "word ", " ", "\t", "設計", "é", "e\u0301", "🙂", "\x00", "\xff", "\x80", "\u202e", "-", strings.Repeat("w", 90)})
	return rapid.Map(rapid.SliceOfN(atom, 0, 40), func(atoms []string) string { return strings.Join(atoms, "") })
}

func TestWrappingPlacesEveryByteOnceAndWithinTheView(t *testing.T) {
	v, _ := shown(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		r := Row{Wrap: true}
		for range rapid.IntRange(1, 2).Draw(t, "spans") {
			r.Spans = append(r.Spans, Span{anyText().Draw(t, "text"), Style{Mono: rapid.Bool().Draw(t, "mono")}})
		}
		width := float32(rapid.IntRange(100, 500).Draw(t, "width"))
		covered := 0
		for _, run := range v.layOut(&r, width).runs {
			require.LessOrEqual(t, run.from, covered)
			covered = run.to
			if !run.standIn {
				require.Equal(t, r.Text()[run.from:run.to], run.text)
			}
			if ink := strings.TrimRight(run.text, " "); ink != "" {
				require.LessOrEqual(t, run.x+v.metrics.width(ink, run.style), width+4)
			}
		}
		require.Equal(t, r.length(), covered)
	})
}

func TestChunksCopyAsTheLineTheyCameFrom(t *testing.T) {
	v, _ := shown(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Repeat(anyText().Draw(t, "text"), rapid.IntRange(1, 30).Draw(t, "times"))
		v.rows = Row{Wrap: true}.Lines(line, mono)
		last := len(v.rows) - 1
		v.selection = selection{head: position{last, v.rows[last].length()}}
		require.Equal(t, line, v.SelectedText())
		require.False(t, slices.ContainsFunc(v.rows, func(r Row) bool { return r.length() > chunkBytes }))
	})
}

func TestAnyEditsLeaveTheViewUsable(t *testing.T) {
	v, _ := shown(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		model := numbered(0, rapid.IntRange(0, 30).Draw(t, "rows"))
		v.SetRows(slices.Clone(model))
		for range 5 {
			v.ScrollBy(float32(rapid.IntRange(-300, 300).Draw(t, "scroll")))
			v.Find("1", Next)
			from := rapid.IntRange(0, len(model)).Draw(t, "from")
			to := rapid.IntRange(from, len(model)).Draw(t, "to")
			rows := numbered(0, rapid.IntRange(0, 12).Draw(t, "new"))
			model = slices.Replace(model, from, to, rows...)
			v.Apply(Edit{from, to, rows})
			v.SelectedText()
			first, end := v.Viewport()
			require.GreaterOrEqual(t, end-first, min(len(model), 10))
			for i, text := range drawn(v) {
				require.Equal(t, model[first+i].Text(), text)
			}
		}
	})
}

func TestReplacingEverythingKeepsThePlaceInTheText(t *testing.T) {
	v, _ := shown(t, numbered(100, 200))
	v.ScrollToRow(50)
	v.Apply(Edit{To: 100, Rows: numbered(70, 260)})
	assert.Equal(t, "row 150", drawn(v)[0])
}
