package tasklist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"drover/convoy/api"
	"drover/convoy/task"
)

func reader(fileName string) Reader {
	isProject := func(name string) bool {
		return strings.EqualFold(name, "shop") || name == "api" || name == "~/code/web"
	}
	return Reader{FileName: fileName, IsProject: isProject}
}

// brief writes each item as its prompt, and then whatever else it has.
func brief(list api.BatchList) (items []string) {
	for _, item := range list.Items {
		text := item.Prompt
		if item.Project != "" {
			text += " @" + item.Project
		}
		if item.Agent != "" || item.Model != "" {
			text += fmt.Sprintf(" by %s:%s", item.Agent, item.Model)
		}
		if item.After != nil {
			text += fmt.Sprint(" after ", item.After)
		}
		if item.Problem != "" {
			text += " !"
		}
		items = append(items, text)
	}
	return items
}

// ways returns a text as different programs save it.
func ways(t *testing.T, text string) map[string][]byte {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) []byte {
		saved, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(windows))
		require.NoError(t, err)
		return saved
	}
	return map[string][]byte{
		"plain": []byte(text), "with a last line feed": []byte(text + "\n"), "BOM and CRLF": []byte("\ufeff" + windows + "\r\n"),
		"CR": []byte(strings.ReplaceAll(text, "\n", "\r")), "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	}
}

type example struct {
	text string
	want []string
}

func gives(text string, want ...string) example { return example{text, want} }

func readAll(t *testing.T, examples map[string]example, fileNames ...string) {
	for name, e := range examples {
		for way, saved := range ways(t, e.text) {
			for _, fileName := range fileNames {
				list, err := reader(fileName).Read(saved)
				if assert.NoError(t, err, "%s, %s, %q", name, way, fileName) {
					assert.Equal(t, e.want, brief(list), "%s, %s, %q", name, way, fileName)
				}
			}
		}
	}
}

// fenced writes ”' for a fence, which a raw string cannot hold.
func fenced(text string) string { return strings.ReplaceAll(text, "'''", "```") }

func TestLists(t *testing.T) {
	readAll(t, map[string]example{
		"bullets":                 gives("- a\n* b\n+ c", "a", "b", "c"),
		"numbers":                 gives("1. a\n2) b\n\n10. c", "a", "b", "c"),
		"numbers aligned right":   gives(" 9. a\n10. b", "a", "b"),
		"boxes":                   gives("- [ ] a\n- [x] b\n- [X] c\n- [] d\n- [-] e\n- ~~f~~\n- [ x] g\n1. [✓] h", "a", "d"),
		"a link is no box":        gives("- [x](http://x.test) fails", "[x](http://x.test) fails"),
		"boxes with no bullet":    gives("[ ] a\n[x] b\n☐ c\n☑ d", "a", "c"),
		"a word processor's":      gives("•\ta\n\t◦ detail\n• b", "a\n◦ detail", "b"),
		"indented lines":          gives("- a\n  more\n\n  and more\n- b\n\ttabbed", "a\nmore\n\nand more", "b\ntabbed"),
		"a wrapped line":          gives("- a\nmore\n- b", "a\nmore", "b"),
		"nested lists":            gives("- a\n  - [x] one\n    - two\n- b", "a\n- [x] one\n  - two", "b"),
		"two spaces under 1.":     gives("1. a\n  - one\n  - two\n\n  text\n2. b", "a\n- one\n- two\n\ntext", "b"),
		"one space":               gives("- a\n\n text\n - b", "a\n\ntext", "b"),
		"all indented":            gives("    - a\n      more\n    - b", "a\nmore", "b"),
		"what a ticked one holds": gives("- [x] a\n  - more\n- b", "b"),
		"fenced code":             gives(fenced("- a\n  '''\n  - x\n\n  ## y\n  project: z\n  '''\n- b"), fenced("a\n'''\n- x\n\n## y\nproject: z\n'''"), "b"),
		"an unindented fence":     gives(fenced("- a\n'''\n- x\n  y:\n'''\n- b"), fenced("a\n'''\n- x\n  y:\n'''"), "b"),
		"CSV in a fence":          gives(fenced("- a\n'''\ntitle,project\n'''"), fenced("a\n'''\ntitle,project\n'''")),
		"title and introduction":  gives("# Tonight\n\nSome words.\nMore:\n- a\n- b", "a", "b"),
		"a ## title":              gives("## Tonight\n\nSome words.\n\n- a\n- b", "a", "b"),
		"an underlined title":     gives("Tasks\n=====\n- a", "a"),
		"a plain title":           gives("Tasks\n- a\n- b", "a", "b"),
		"front matter":            gives("---\ntags:\n  - x\n---\n- a", "a"),
		"front matter's own list": gives("---\ndate created: x\ntags:\n- x\n- y\n---\n- a", "a"),
		"comments and rules":      gives("- a\n<!-- later\n- b\n-->\n- c\n\n---\nThanks", "a", "c"),
		"empty items":             gives("- a\n-\n- [ ]\n- b", "a", "b"),
		"text stays text":         gives("- --force $(rm x) <b>&amp; \\* 設計", "--force $(rm x) <b>&amp; \\* 設計"),
		"groups of boxes":         gives("## Login\n- [ ] a\n## Done\n- [x] b", "a\n\nThis is listed under “Login”."),
	}, "", "todo.md", "todo.txt")
}

func TestProjectsAndOrder(t *testing.T) {
	readAll(t, map[string]example{
		"settings on lines":       gives("- a\n  Project: shop\n  more\n- b\n  - **repo:** `../x y`\n  - agent: Pi:p/m\n  - after: 1", "a\nmore @shop", "b @../x y by pi:p/m after [1]"),
		"settings in brackets":    gives("- a (project: api)\n- b (after 1)\n- c (after: 1, 2; project: x)", "a @api", "b after [1]", "c @x after [1 2]"),
		"brackets that are prose": gives("- a (after login)\n- b (after #12)\n- c (project settings)", "a (after login)", "b (after #12)", "c (project settings)"),
		"lines that are prose":    gives("- a\n  After: it loads\n  model: User", "a\nAfter: it loads\nmodel: User"),
		"a full stop":             gives("- a (project: api).\n- b (after 1);", "a @api", "b after [1]"),
		"before and after":        gives("- a\n- b\n  Before: 0\n  After: 1", "a", "b\nBefore: 0\nAfter: 1"),
		"prefixes":                gives("- Shop: a\n- [api] b\n- [ ] **api:** c\n- docs: d", "a @Shop", "b @api", "c @api", "docs: d"),
		"headings":                gives("# Night\n## shop\n- a\n- b (project: api)\n## `~/code/web`\nWords.\n- c\n## Project: new\n- d", "a @shop", "b @api", "c @~/code/web", "d @new"),
		"a misspelt heading":      gives("## shop\n- [ ] a\n## apii\n- [ ] b", "a @shop", "b @apii"),
		"labels":                  gives("shop:\n- a\n\n**api**\n- b\n\napii:\n- c", "a @shop", "b @api", "c @apii"),
		"labels with no gap":      gives("shop:\n- a\napi:\n- b", "a @shop", "b @api"),
		"projects as the list":    gives("- shop\n  - a\n    more\n  - [x] b\n- api:\n  - c", "a\nmore @shop", "c @api"),
		"two projects":            gives("- a (project: shop)\n  project: api", "a @api !"),
		"ticked ones count":       gives("- [x] a\n- b\n- c\n  after: 1 and 2\n- d\n  after: previous", "b", "c after [2]", "d after [3]"),
		"written numbers":         gives("5. a\n7. b (after 5)", "a", "b after [5]"),
		"every number is 1":       gives("1. a\n1. b\n1. c (after 1, 2)", "a", "b", "c after [1 2]"),
		"numbers start again":     gives("## shop\n1. a\n2. b\n## api\n1. c\n2. d (after 1)", "a @shop", "b @shop", "c @api", "d @api !"),
		"no such item":            gives("- a (after 9)", "a !"),
		"after a first line":      gives("- Add tax\n- b\n  after: add tax", "Add tax", "b\nafter: add tax after [1]"),
	}, "")
}

func TestSections(t *testing.T) {
	readAll(t, map[string]example{
		"prose":              gives("# Night\nWords.\n\n## a\n\none\n\n## b ##\ntwo\n### part\nthree", "a\n\none", "b\ntwo\n### part\nthree"),
		"only headings":      gives("## a\n## b", "a", "b"),
		"lists after prose":  gives("## a\nDo:\n- x\n- [x] y\n\n---\n\n## b\ntwo", "a\nDo:\n- x\n- [x] y", "b\ntwo"),
		"a heading in code":  gives(fenced("## a\n'''\n## x\n'''\n## b"), fenced("a\n'''\n## x\n'''"), "b"),
		"ticked":             gives("## [x] a\none\n## ~~b~~\n## [ ] c", "c"),
		"other levels":       gives("# a\none\n# b\ntwo", "a\none", "b\ntwo"),
		"underlined":         gives("a\n---\none\n\nb\n---\ntwo", "a\none", "b\ntwo"),
		"settings":           gives("## 1. a\nproject: shop\n\none\n## 2. b\nafter: 1", "a\n\none @shop", "b after [1]"),
		"settings as a list": gives("## a\n- project: shop\n\none\n## b\n- after: 1\n\ntwo", "a\n\none @shop", "b\n\ntwo after [1]"),
		"under projects":     gives("# shop\n## a\n# api\n## b", "a @shop", "b @api"),
		"under ## projects":  gives("## shop\n### a\none\n## api\n### b", "a\none @shop", "b @api"),
		"a project each":     gives("## shop\none\n## api\ntwo", "one @shop", "two @api"),
	}, "", "plan.md")
}

func TestTables(t *testing.T) {
	readAll(t, map[string]example{
		"commas":              gives("prompt,project\na,shop\n\"b, c\",", "a @shop", "b, c"),
		"semicolons":          gives("Task;Repo\na, b;shop", "a, b @shop"),
		"tabs":                gives("TITLE\tDescription\tProject\na\t\tshop\nb\tx; y, z\t", "a @shop", "b\n\nx; y, z"),
		"a separator line":    gives("sep=|\nprompt|project\na,b;c|shop", "a,b;c @shop"),
		"a title, empty rows": gives("Tasks,,\n,,\n\nproject, Prompt ,\nshop, \"a, b\",\n,,\napi,c,", "a, b @shop", "c @api"),
		"quoted lines":        gives("prompt,agent,model\n\"a\n\n- \"\"x\"\"\n## y\",Claude,opus", "a\n\n- \"x\"\n## y by claude:opus"),
		"a quote inside":      gives("prompt,project\nFix the \"x\" bug,shop", "Fix the \"x\" bug @shop"),
		"one column":          gives("Prompt\nFix a, b; c\n\"d, e\"", "Fix a, b; c", "d, e"),
		"done":                gives("task,done,status\na,TRUE,\nb,no,In progress\nc,,Closed\nd,x,\ne,nein,", "b", "e !"),
		"after":               gives("task,after\na,\nb,1\nc,\"1, b\"", "a", "b after [1]", "c after [1 2]"),
		"ids":                 gives("id,task,depends_on\nT-7,a,\nT-9,b,t-7", "a", "b after [1]"),
		"other columns":       gives("Description,Title,Accept when\nx,a,it works", "a\n\nx\n\nAccept when: it works"),
		"too many cells":      gives("project,prompt\nshop,a, b", "a\n\nb @shop !"),
		"a row with no task":  gives("project,prompt\nshop,\napi,a", "shop @shop !", "a @api"),
		"copied cells":        gives("shop\ta\napi\tb", "a @shop", "b @api"),
	}, "", "Tasks.CSV")
	readAll(t, map[string]example{
		"no header":              gives("Fix a, and b\n\"c,d\"\ne", "Fix a, and b", "c,d", "e"),
		"no header, and padding": gives("a;;\nb;;", "a", "b"),
		"no header, projects":    gives("a;shop\nb, c;api", "a @shop", "b, c @api"),
		"a row like a header":    gives("Fix a\nFix title, name and body", "Fix a", "Fix title, name and body"),
	}, "tasks.csv")
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for text, cause := range map[string]string{
		" \n":                                     "empty",
		"Fix a.\nFix b.":                          `Start each task with "- "`,
		"# Title\nWords.":                         `Start each task with "- "`,
		"- [x] a\n- [X] b":                        "every item",
		"## a\n- x\n- y\n## b\n- z":               "both sections and a list (line 2)",
		"- x\n\n## a\nWords.":                     "both sections and a list (line 1)",
		"## Bugs\n- [ ] x\n## Notes\nWords.":      "--format list",
		"- a\n\nIt fails on Mondays.\n\n- b":      "Line 3 is neither",
		"- a\n\nUse tabs everywhere.":             "Line 3 is neither",
		"- a\nBackend:\n- b":                      "Line 2 is neither",
		"## Tonight\n### a\n### b":                "one task or many",
		"# Plan\n## Login\nAdd it:\n- a\n- b":     "one task or many",
		"- a\n-b":                                 "Line 2 has no space",
		"-a\n- b":                                 "Line 1 has no space",
		fenced("- a\n'''\ncode\n- b"):             "fence on line 2",
		fenced("- a\n  '''\n- x\n  '''\n- b"):     "fence on line 2",
		fenced("- a\n  '''\n  x\n'''\n- b\n'''"):  "fence on line 4",
		"prompt,project\n\"a,shop\nb,api":         "quote on line 2",
		"prompt,project\n\"Save\" is broken,shop": "quote on line 2",
		"prompt,project":                          "no items",
		"a\tb\nc\td":                              "no header",
		"- a\n- caf\xe9":                          "Line 2 is not UTF-8",
		"-\x00 \x00a\x00":                         "UTF-16",
		"PK\x03\x04\x00":                          "spreadsheet",
		strings.Repeat("- a\n", task.MaxBatch+1):  "at most 500",
		strings.Repeat("a", task.MaxBatchBytes+1): "longer than 2 MiB",
		strings.Repeat("- ", 100_000) + "1":       "nested too deeply",
		strings.Repeat("- a\n", 100_000):          "more than 50000 lines",
		strings.Repeat(">", 100_000):              "nested too deeply",
	} {
		_, err := reader("").Read([]byte(text))
		assert.ErrorContains(t, err, cause, "%.60q", text)
	}
}

func TestAFormatSettlesWhatIsAmbiguous(t *testing.T) {
	for format, want := range map[api.ListFormat][]string{
		api.FormatSections: {"a\n- x", "b\n- y"},
		api.FormatList:     {"x\n\nThis is listed under “a”.", "y\n\nThis is listed under “b”."},
	} {
		r := reader("")
		r.Format = format
		list, err := r.Read([]byte("## a\n- x\n## b\n- y"))
		require.NoError(t, err)
		assert.Equal(t, want, brief(list))
	}
}

func TestWhatGivesNoTaskIsReported(t *testing.T) {
	list, err := reader("").Read([]byte("# Tonight\n\nUse tabs.\n\n- [x] a\n  - [ ] b\n- c\n  more"))
	require.NoError(t, err)
	assert.Equal(t, api.BatchList{
		Title: "Tonight", Format: api.FormatList,
		Items: []api.BatchItem{{Number: 2, Line: 7, Title: "c", Prompt: "c\nmore"}},
		Skipped: []api.SkippedItem{
			{Line: 3, Title: "Use tabs.", Why: "outside the list"},
			{Line: 5, Title: "a", Why: "ticked, with the unticked lines under it"},
		},
	}, list)
}

func TestWordsThatMayHaveBeenMeantAsSettingsAreNoted(t *testing.T) {
	list, err := reader("").Read([]byte("- shop: a\n- apii: b\n  after: the release"))
	require.NoError(t, err)
	assert.Regexp(t, "Item 2 starts with “apii”.*Item 2 does not wait for “the release”", fmt.Sprint(list.Notes))
}

func TestNoTextIsLostUnseen(t *testing.T) {
	starts := []string{"- ", "1. ", "- [ ] ", "  ", "  - ", " ", "\t", "    ", "", "", "> ", "## ", "### ", "• ", "<p>"}
	wordless := []string{"", "", "```", "  ```", "---", "-", "==="}
	rapid.Check(t, func(t *rapid.T) {
		var lines, words []string
		for i := range rapid.IntRange(1, 8).Draw(t, "lines") {
			if rapid.IntRange(0, 2).Draw(t, "kind") == 0 {
				lines = append(lines, rapid.SampledFrom(wordless).Draw(t, "line"))
				continue
			}
			words = append(words, fmt.Sprintf("w%d", i))
			lines = append(lines, rapid.SampledFrom(starts).Draw(t, "start")+words[len(words)-1])
		}
		list, err := reader("a.md").Read([]byte(strings.Join(lines, "\n")))
		if err != nil {
			return
		}
		for _, word := range words {
			assert.Contains(t, fmt.Sprint(list), word)
		}
	})
}
