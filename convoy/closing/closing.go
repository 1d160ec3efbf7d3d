// Package closing asks an agent that nobody is watching to end with a summary and
// its assumptions, and finds those in its answer.
package closing

import (
	"regexp"
	"strings"

	"drover/convoy/task"
)

// Bounds on what is taken from an answer. The task keeps all of it.
const (
	longestSummary    = 600
	longestAssumption = 400
	mostAssumptions   = 20
)

// Report is the end of an agent's answer. Each text is one line.
type Report struct {
	Summary     string
	Assumptions []string
}

const (
	marker = `(?:[-*+•]|\d+[.)])\s+`
	// labelEnd is a colon or a dash with any emphasis around it, or the end of the line.
	labelEnd = `[*_]*\s*(?:[:：](?:[*_]+(?:\s|$))?|[-–—]\s|\.?[*_#\s]*$)`
)

var (
	label = regexp.MustCompile(`(?i)^[#>\s]*(?:` + marker + `)?[^\pL\pN]{0,6}(?:(summary)(?: of (?:the )?changes)?|(?:what i )?assum(?:ptions?(?: made)?|ed))` + labelEnd)
	// laterLabel finds assumptions on the line of the summary.
	laterLabel = regexp.MustCompile(`(?i)\D[.!?]\s+([*_]*assumptions?[*_]*:)`)
	listItem   = regexp.MustCompile(`^` + marker)
	boundary   = regexp.MustCompile(`^(?:#+\s|[-*_=]{3,}$)`)
	nothing    = regexp.MustCompile(`(?i)^[\pP\s]*(?:(?:none|n/a|nothing|no assumptions)(?: (?:were )?(?:made|needed|required))?[\pP\s]*)?$`)
)

// Read finds the last summary and the last assumptions in an answer.
// Without a summary, the start of the answer stands in for one.
func Read(answer string) Report {
	var opening, summary, assumed []string
	section := &opening
	for _, line := range proseLines(answer) {
		if found := label.FindStringSubmatch(line); found != nil {
			section = &assumed
			if found[1] != "" {
				section = &summary
			}
			*section = []string{strings.TrimSpace(line[len(found[0]):])}
		} else if boundary.MatchString(line) {
			section = &opening
		} else {
			*section = append(*section, line)
		}
	}
	report := Report{Summary: sentences(summary), Assumptions: items(assumed)}
	if report.Summary == "" {
		report.Summary = sentences(opening)
	}
	return report
}

// proseLines returns the trimmed lines outside code fences. A label that follows a sentence gets a line of its own.
func proseLines(answer string) (lines []string) {
	fenced := false
	for line := range strings.Lines(strings.TrimPrefix(answer, "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
			continue
		}
		// Some agents copy the form into a fence, where a label that starts as ours does still counts.
		if fenced && strings.HasPrefix(line, summaryLabel) {
			fenced = false
		}
		if fenced {
			continue
		}
		if at := laterLabel.FindStringSubmatchIndex(line); at != nil {
			lines = append(lines, line[:at[2]])
			line = line[at[2]:]
		}
		lines = append(lines, line)
	}
	return lines
}

func sentences(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		if listItem.MatchString(line) && text.Len() > 0 {
			text.WriteString("· ")
		}
		if line != "" {
			text.WriteString(listItem.ReplaceAllString(line, "") + " ")
		}
	}
	return plain(text.String(), longestSummary)
}

// items reads a list, or one paragraph. A paragraph after either is a farewell, and no assumption.
func items(lines []string) []string {
	var texts []string
	gap := false
	for _, line := range lines {
		switch {
		case line == "":
			gap = true
			continue
		case listItem.MatchString(line) || texts == nil:
			texts = append(texts, listItem.ReplaceAllString(line, ""))
		case gap:
			return keep(texts)
		case len(texts[len(texts)-1]) < 4*longestAssumption:
			texts[len(texts)-1] += " " + line
		}
		gap = false
	}
	return keep(texts)
}

func keep(texts []string) (kept []string) {
	for _, text := range texts {
		if !nothing.MatchString(text) {
			kept = append(kept, plain(text, longestAssumption))
		}
	}
	if more := len(kept) - mostAssumptions; more > 0 {
		kept = append(kept[:mostAssumptions], "… and "+task.Count(more, "more assumption")+" in the agent's answer.")
	}
	return kept
}

// bold leaves alone the stars of a pattern such as **/*.go.
var bold = regexp.MustCompile(`\*\*([^*/\s][^*]*)\*\*`)

func plain(text string, limit int) string {
	return task.OneLine(bold.ReplaceAllString(text, "$1"), limit)
}
