package changes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"drover/app/kit"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

var flagMark = kit.Mark{Icon: theme.IconFlag, Color: theme.Warning}

// placedFlag is the nth flag of a file.
type placedFlag struct {
	task.Flag
	path string
	nth  int
}

func flagKey(nth int) string { return fmt.Sprint("flag ", nth) }

func flagLine(flag task.Flag) (task.Side, int) {
	if flag.New == 0 {
		return task.SideOld, flag.Old
	}
	return task.SideNew, flag.New
}

func (t *Tab) flags() (out []placedFlag) {
	for _, file := range t.review.Files {
		for nth, flag := range file.Flags {
			out = append(out, placedFlag{flag, file.Path, nth})
		}
	}
	return out
}

// flagSummary returns "3 flags: Likely secret, Test skipped (2)", or "".
func flagSummary(flags []placedFlag) string {
	var kinds []string
	count := map[string]int{}
	for _, flag := range flags {
		label := flag.Kind.Label()
		count[label]++
		if count[label] == 1 {
			kinds = append(kinds, label)
		}
	}
	for i, label := range kinds {
		if count[label] > 1 {
			kinds[i] = fmt.Sprintf("%s (%d)", label, count[label])
		}
	}
	if len(flags) == 0 {
		return ""
	}
	return task.Count(len(flags), "flag") + ": " + strings.Join(kinds, ", ")
}

func (s *sheet) addFlags() {
	for nth, flag := range s.doc.file.Flags {
		s.add(s.doc.find(flagLine(flag)), flagKey(nth), nil, textview.Row{
			Wrap: true, Above: 6, Below: 6, Indent: textview.IconIndent, Icon: textview.Icon{Name: flagMark.Icon, Color: flagMark.Color},
			Card: &textview.Card{Fill: theme.Panel, Border: theme.Warning, Indent: s.doc.indent()},
			Spans: []textview.Span{
				{Text: flag.Kind.Label() + "  ", Style: textview.Style{Bold: true, Color: theme.Warning}}, {Text: flag.Detail},
			},
		})
	}
}

func (t *Tab) goToFlag(flag placedFlag) {
	_, line := flagLine(flag.Flag)
	t.frame.lastFlag = flag
	t.goTo(flag.path, flagKey(flag.nth), line > 0)
}

// nextFlag goes round the flags of all files.
func (t *Tab) nextFlag() {
	if flags := t.flags(); len(flags) > 0 {
		t.goToFlag(flags[(slices.Index(flags, t.frame.lastFlag)+1)%len(flags)])
	}
}

func (t *Tab) listFlags() {
	flags := t.flags()
	choices := kit.Choices{Width: 460, OnPicked: func(value string) {
		i, _ := strconv.Atoi(value)
		t.goToFlag(flags[i])
	}}
	for i, flag := range flags {
		_, line := flagLine(flag.Flag)
		place := task.Comment{Path: flag.path, Line: line}.Place()
		choices.Options = append(choices.Options, kit.Option{Value: strconv.Itoa(i), Label: flag.Kind.Label(), Detail: tail(place, kit.Secondary, 400), Mark: flagMark})
	}
	t.choose(t.frame.flags.first, choices, "")
}
