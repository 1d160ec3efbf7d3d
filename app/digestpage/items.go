package digestpage

import (
	"fmt"
	"slices"

	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// section is a heading and the card under it.
type section struct {
	key string
	// part is empty for a project's tasks.
	part    api.DigestPart
	project api.DigestProject
	card    *textview.Card
	items   []*item
}

// item is a task or a need: one stop of the keyboard.
type item struct {
	// key finds the item in the next digest, if it is still in the same section.
	key     string
	section *section
	// part is the list that the digest has it in, and is empty for a task that would be merged.
	// It differs from the section's for a task that keeps its place.
	part api.DigestPart
	// need is set in "Needs you". task is nil for a need that is not about one task.
	need *api.Need
	task *api.DigestTask
}

// id returns the task's, or "".
func (it *item) id() task.ID {
	if it.task == nil {
		return ""
	}
	return it.task.ID
}

func (it *item) needs(kinds ...api.NeedKind) bool {
	return it.need != nil && slices.Contains(kinds, it.need.Kind)
}

func (it *item) hasChanges() bool { return it.task != nil && it.task.Stat.Files > 0 }

// canLeaveOut reports whether the task is left out, or is one that could be merged now or once it has been seen to.
func (it *item) canLeaveOut() bool {
	return it.part == api.PartLeftOut || it.hasChanges() && it.task.State == task.Ready && it.part != api.PartOthers
}

func newSection(key string, part api.DigestPart) *section {
	return &section{key: key, part: part, card: &textview.Card{Fill: theme.Background, Border: theme.Line, Flush: true}}
}

func (s *section) taskItem(t *api.DigestTask, part api.DigestPart) *item {
	return &item{key: s.key + "/" + string(t.ID), section: s, part: part, task: t}
}

// arrange returns the sections of a digest that are not empty.
//
// A task that stood under its project in before stays there while it is left out
// or rehearsed again. Otherwise one untick would move half of the page.
func arrange(d *api.Digest, before []*section) []*section {
	projects := projectSections(d, before)
	stays := keepPlaces(d, before, projects)
	sections := append([]*section{needsSection(d)}, projects...)
	for _, list := range []struct {
		part  api.DigestPart
		tasks []api.DigestTask
	}{{api.PartWorking, d.Working}, {api.PartLeftOut, d.LeftOut}, {api.PartAnswered, d.Answered}, {api.PartOthers, d.Others}} {
		s := newSection(string(list.part), list.part)
		for i := range list.tasks {
			if t := &list.tasks[i]; !stays[t.ID] {
				s.items = append(s.items, s.taskItem(t, list.part))
			}
		}
		sections = append(sections, s)
	}
	return slices.DeleteFunc(sections, func(s *section) bool { return len(s.items) == 0 })
}

func needsSection(d *api.Digest) *section {
	s := newSection(string(api.PartNeeds), api.PartNeeds)
	for i := range d.Needs {
		need := &d.Needs[i]
		about := fmt.Sprint(need.Project, need.Batch, need.Login, need.Title)
		if need.Task != nil {
			about = string(need.Task.ID)
		} else if len(need.Rivals) > 0 {
			about = "of " + string(need.Rivals[0].ID)
		}
		s.items = append(s.items, &item{key: s.key + "/" + string(need.Kind) + "/" + about, section: s, part: s.part, need: need, task: need.Task})
		for j := range need.Rivals {
			rival := s.taskItem(&need.Rivals[j], s.part)
			rival.need = need
			s.items = append(s.items, rival)
		}
	}
	return s
}

// projectSections has an empty section for each project of before that now has nothing to merge.
func projectSections(d *api.Digest, before []*section) (sections []*section) {
	for _, project := range d.Projects {
		s := newSection(fmt.Sprint(project.Project, " ", project.Target), "")
		s.project = project
		s.items = make([]*item, 0, len(project.Tasks))
		for i := range project.Tasks {
			s.items = append(s.items, s.taskItem(&project.Tasks[i], ""))
		}
		sections = append(sections, s)
	}
	next := 0
	for _, old := range before {
		if old.part != "" {
			continue
		}
		at := slices.IndexFunc(sections, func(s *section) bool { return s.key == old.key })
		if at < 0 {
			at = next
			s := newSection(old.key, "")
			s.project = api.DigestProject{Project: old.project.Project, Name: old.project.Name, Target: old.project.Target}
			sections = slices.Insert(sections, at, s)
		}
		next = at + 1
	}
	return sections
}

// keepPlaces adds to projects the tasks that keep their place, and returns them.
func keepPlaces(d *api.Digest, before, projects []*section) map[task.ID]bool {
	aside := map[task.ID]item{}
	for i := range d.LeftOut {
		aside[d.LeftOut[i].ID] = item{task: &d.LeftOut[i], part: api.PartLeftOut}
	}
	for i := range d.Working {
		if t := &d.Working[i]; t.State == task.Ready {
			aside[t.ID] = item{task: t, part: api.PartWorking}
		}
	}
	stays := map[task.ID]bool{}
	for _, old := range before {
		at := slices.IndexFunc(projects, func(s *section) bool { return s.key == old.key })
		if at < 0 || len(aside) == 0 {
			continue
		}
		s := projects[at]
		listed := map[task.ID]bool{}
		for _, it := range s.items {
			listed[it.id()] = true
		}
		// Each goes after the nearest task above it that is still listed.
		following := map[task.ID][]*item{}
		var above task.ID
		for _, it := range old.items {
			if now, isAside := aside[it.id()]; isAside {
				stays[it.id()] = true
				following[above] = append(following[above], s.taskItem(now.task, now.part))
			} else if listed[it.id()] {
				above = it.id()
			}
		}
		items := following[""]
		for _, it := range s.items {
			items = append(append(items, it), following[it.id()]...)
		}
		s.items = items
	}
	return stays
}

// pressingFiles are those that the user is asked to read.
func (it *item) pressingFiles() (files []string) {
	if it.need != nil {
		files = slices.Clone(it.need.Files)
	}
	for _, flag := range it.task.Flags {
		if flag.Review {
			files = append(files, flag.Files...)
		}
	}
	return files
}

// version differs whenever the task's diff may.
func (it *item) version() string {
	version := fmt.Sprint(it.task.Attempts, it.task.Stat, it.task.State, it.task.Reviewed)
	if it.need != nil {
		version += fmt.Sprint(it.need.Accept)
	}
	return version
}
