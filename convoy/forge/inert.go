package forge

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const (
	// zeroWidthSpace keeps a forge from reading a name or a command, and readers do not see it.
	zeroWidthSpace = "\u200b"
	noBreakSpace   = "\u00a0"

	closingWord = `(?:clos|resolv)(?:e|es|ed|ing)|fix(?:es|ed|ing)?|implement(?:s|ed|ing)?`
	// beforeReference is the punctuation and markup that may stand between a closing word and its issue.
	beforeReference = `(?:[\s:*_~(\[<>\\` + "`" + `]|</?\w[^<>]*>|&nbsp;|issues?\b|\[[^\]]*\]\()*`
	issueReference  = `[\w./-]*\\?(?:#|&num;|&#0*35;|&#x0*23;)\d|G[HL]-\d|issue:|\S*/(?:issues|pull|work_items|merge_requests|epics)/(?:\w+/)?\d`
)

// The patterns are compiled on first use, so that other commands start no later.
var (
	closesIssue = lazyPattern(`(?i)(^|[^a-z0-9])(` + closingWord + `)(` + beforeReference + `(?:` + issueReference + `))`)
	// GitLab also closes a Jira issue, whose key cannot be told from a name such as UTF-8.
	closesJiraIssue = lazyPattern(`\b((?i:` + closingWord + `):?) +((?:issues? +)?[A-Z][A-Z0-9_]+-\d)`)
	actionLine      = lazyPattern(`(?m)^([ \t]*)(/\w+(?:[ \t]|$))`)
	// The first two choices match addresses, which ping nobody and must stay whole.
	mention = lazyPattern(`(?i)https?://[\w-]+\.[\w./:%?=-]*/@[\w./-]*|[a-z0-9]_*@[\w-]+\.[a-z]|(@|&commat;|&#0*64;|&#x0*40;)`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Inert returns an agent's text in a form that is safe to post as a pull
// request's title or body: on GitHub and GitLab it closes no issue, pings
// nobody and runs no quick action. Call it last, on the whole text, since a
// later cut could turn code into prose.
func Inert(agentText string) string {
	safe := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(agentText)
	// Code is no exception here, because the text may become a commit message, which has none.
	for closesIssue().MatchString(safe) {
		safe = closesIssue().ReplaceAllStringFunc(safe, func(match string) string {
			groups := closesIssue().FindStringSubmatch(match)
			return groups[1] + addressing(groups[2]) + groups[3]
		})
	}
	safe = closesJiraIssue().ReplaceAllString(safe, "$1"+noBreakSpace+"$2")
	safe = actionLine().ReplaceAllString(safe, "$1"+zeroWidthSpace+"$2")
	return withoutMentions(safe)
}

// addressing returns the form of "address" that can stand for a closing word.
func addressing(closing string) string {
	word := "address"
	switch lower := strings.ToLower(closing); {
	case strings.HasSuffix(lower, "s"):
		word += "es"
	case strings.HasSuffix(lower, "ed"):
		word += "ed"
	case strings.HasSuffix(lower, "ing"):
		word += "ing"
	}
	if closing[0] < 'a' {
		return "A" + word[1:]
	}
	return word
}

func withoutMentions(markdown string) string {
	inCode := codeIn([]byte(markdown))
	var safe strings.Builder
	copied := 0
	for _, groups := range mention().FindAllStringSubmatchIndex(markdown, -1) {
		start := groups[2]
		end := groups[3]
		if start < 0 || inCode[start] || end == len(markdown) {
			continue
		}
		startsName := isAlphanumeric(markdown[end]) || strings.IndexByte(`_.&\`, markdown[end]) >= 0
		insideWord := start > 0 && isAlphanumeric(markdown[start-1])
		if startsName && !insideWord {
			safe.WriteString(markdown[copied:end] + zeroWidthSpace)
			copied = end
		}
	}
	return safe.String() + markdown[copied:]
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// codeIn says of each byte whether it is in a code span or a fenced block.
func codeIn(markdown []byte) []bool {
	inCode := make([]bool, len(markdown))
	mark := func(segment text.Segment) {
		for at := segment.Start; at < segment.Stop; at++ {
			inCode[at] = true
		}
	}
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(markdown))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			for i := range node.Lines().Len() {
				mark(node.Lines().At(i))
			}
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				mark(node.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	return inCode
}
