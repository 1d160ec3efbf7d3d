package practice

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"drover/convoy/task"
)

// SamplePrompt is the task that the script was written for.
const SamplePrompt = "Fix slugify: no stray dashes, and keep accented letters readable\n\n" +
	`"¡Olé, café!" should become "ole-cafe". Add tests.`

// An edit replaces one piece of a file of the sample project.
type edit struct{ path, before, after string }

// A chapter is one turn's worth of scripted work.
type chapter struct {
	plan   string
	edits  []edit
	answer string
}

var chapters = []chapter{{
	plan: "`slugify` turns every other character into a dash, accents included, and never trims the ends. I will fix both.",
	edits: []edit{
		{"slug.py", "import re\n", "import re\nimport unicodedata\n"},
		{"slug.py", `    return re.sub(r"[^a-z0-9]", "-", title.lower())` + "\n",
			`    # NFKD splits "é" into "e" and an accent, which can then be dropped.
    letters = unicodedata.normalize("NFKD", title.lower())
    plain = "".join(c for c in letters if not unicodedata.combining(c))
    return "-".join(re.findall(r"[a-z0-9]+", plain))
`},
		{"test_slug.py", "    def test_digits_stay(self):\n", `    def test_no_stray_dashes(self):
        self.assertEqual(slugify("  Hello,   world! "), "hello-world")

    def test_accents(self):
        self.assertEqual(slugify("¡Olé, café!"), "ole-cafe")

    def test_digits_stay(self):
`},
	},
	answer: "I changed `slugify`:\n\n- Runs of punctuation become **one** dash, and none is left at either end.\n" +
		"- Accented letters lose their accents instead of vanishing.\n\nI added two tests, and did not run them.",
}, {
	plan: "My script has one follow-up, whatever was asked: a title with no letters should still get a slug.",
	edits: []edit{
		{"slug.py", `plain))` + "\n", `plain)) or "untitled"` + "\n"},
		{"test_slug.py", "    def test_digits_stay(self):\n", `    def test_no_letters(self):
        self.assertEqual(slugify("?!"), "untitled")

    def test_digits_stay(self):
`},
	},
	answer: "A title with no letters or digits now gives `untitled`. I added a test for it.",
}}

var noFiles = chapter{plan: "My script needs the project's files, which this mode keeps from me.", answer: "I read nothing and changed nothing."}

// planned is the chapter for a mode that forbids edits: what would be done.
func (c chapter) planned() chapter {
	var paths []string
	for _, e := range c.edits {
		paths = append(paths, e.path)
	}
	steps := ""
	for i, path := range slices.Compact(paths) {
		steps += fmt.Sprintf("\n%d. Edit `%s`.", i+1, path)
	}
	return chapter{plan: "This mode lets me read but not write, so I will only plan.", answer: c.plan + "\n" + steps}
}

const (
	notesFile  = "PRACTICE.md"
	disclaimer = "\n\n*This is the scripted practice agent: no model was called.*"
)

// Run plays one turn in dir, pausing for pace between its steps.
func Run(stdin io.Reader, stdout io.Writer, dir string, pace time.Duration) error {
	var req request
	if err := json.NewDecoder(stdin).Decode(&req); err != nil {
		return fmt.Errorf("the practice agent is for Drover to start; try `drover demo` (%w)", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	p := player{root: root, out: json.NewEncoder(stdout), pace: pace}
	p.say(task.Event{Kind: task.EventConversation, Text: req.Conversation})

	next := noFiles
	if req.Mode != task.ModeMCPOnly {
		next = p.nextChapter(req.Prompt)
	}
	if req.Mode.Restricted() && len(next.edits) > 0 {
		next = next.planned()
	}
	p.say(task.Event{Kind: task.EventText, Text: next.plan})
	for i, e := range next.edits {
		call := task.Tool{Name: "edit", Operation: task.OpEdit, Target: e.path, Status: task.ToolRunning}
		p.say(task.Event{Kind: task.EventTool, Key: fmt.Sprint(i), Tool: &call})
		if err := p.apply(e); err != nil {
			return err
		}
		call.Status = task.ToolDone
		call.Output = e.after
		p.say(task.Event{Kind: task.EventTool, Key: fmt.Sprint(i), Tool: &call})
	}
	p.say(task.Event{Kind: task.EventText, Text: next.answer + disclaimer})
	return p.out.Encode(task.Event{Kind: task.EventFinal, Text: next.answer + disclaimer})
}

type player struct {
	root *os.Root
	out  *json.Encoder
	pace time.Duration
}

func (p player) say(event task.Event) {
	// If nobody is listening, the final event fails too.
	_ = p.out.Encode(event)
	time.Sleep(p.pace)
}

// nextChapter returns the first chapter that still fits the files. Past the
// last, and in any other project, the agent takes a note of the request.
func (p player) nextChapter(prompt string) chapter {
	if strings.HasPrefix(prompt, task.OpinionOpening) {
		return p.review()
	}
	for _, c := range chapters {
		if p.fits(c) {
			return c
		}
	}
	return chapter{
		plan:   "I follow a script and cannot act on this request, so I will write it down.",
		edits:  []edit{{path: notesFile, after: "- " + task.OneLine(prompt, 200) + "\n"}},
		answer: "I noted the request in `" + notesFile + "`.",
	}
}

func (p player) fits(c chapter) bool {
	for _, e := range c.edits {
		if text, err := p.read(e.path); err != nil || !strings.Contains(text, e.before) {
			return false
		}
	}
	return true
}

// read undoes the CRLF that Git may check out on Windows.
func (p player) read(path string) (string, error) {
	data, err := p.root.ReadFile(path)
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// apply appends when the edit replaces nothing.
func (p player) apply(e edit) error {
	text, err := p.read(e.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if e.before == "" {
		text += e.after
	} else {
		text = strings.Replace(text, e.before, e.after, 1)
	}
	return p.root.WriteFile(e.path, []byte(text), 0o644)
}
