// Package attachments is what goes with a prompt besides typing: its attached
// files, and editing it in the user's own editor.
package attachments

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// shownChips is how many files get a chip each. The rest share one, so that the box stays in the window.
const shownChips = 4

// Strip is the chips of one prompt box. Its owner places it and its Buttons in
// the box's footer, and then calls Serve.
type Strip struct {
	*fyne.Container
	Buttons *fyne.Container
	// OnChanged is called when the strip's height or [Strip.Busy] may have changed.
	OnChanged func()

	session *session.Session
	host    *host.Host
	prompt  *kit.Prompt
	chips   *fyne.Container
	problem *kit.Paragraph
	// key names the draft that is in the box.
	key      string
	checking int
	editing  map[string]*editing
}

// New returns an empty strip.
func New(s *session.Session, h *host.Host) *Strip {
	st := &Strip{OnChanged: func() {}, session: s, host: h, chips: kit.Flow(4), problem: kit.Problem(), editing: map[string]*editing{}}
	st.problem.Style = kit.Secondary.In(theme.Error)
	st.problem.MaxLines = 3
	attach := kit.NewButton("Attach", kit.Quiet, st.Choose)
	attach.Tip = "Attach a file or an image. You can also drop one here, or paste its path"
	st.Buttons = kit.Row(0, attach, kit.NewIconButton(theme.IconPencil, "Edit the prompt in your editor", kit.Quiet, st.Edit))
	st.Container = kit.Column(4, st.chips, st.problem)
	return st
}

// Serve ties the strip to its box, and to the draft that is in it.
func (st *Strip) Serve(prompt *kit.Prompt, key string) {
	st.prompt = prompt
	st.key = key
	prompt.OnPaste = st.pasted
	st.problem.Say("")
	st.show()
}

func filesKey(key string) string { return key + "/files" }

func (st *Strip) files(key string) (files []api.File) {
	// No draft is no files.
	_ = json.Unmarshal([]byte(st.session.Draft(filesKey(key))), &files)
	return files
}

func (st *Strip) setFiles(key string, files []api.File) {
	var text []byte
	if len(files) > 0 {
		text, _ = json.Marshal(files)
	}
	st.session.SetDraft(filesKey(key), string(text))
	st.show()
}

func (st *Strip) remove(key string, paths ...string) {
	st.setFiles(key, slices.DeleteFunc(st.files(key), func(f api.File) bool { return slices.Contains(paths, f.Path) }))
}

// Paths returns the files to send.
func (st *Strip) Paths() []string { return pathsOf(st.files(st.key)) }

func pathsOf(files []api.File) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

// Detach takes a file off the draft that is in the box.
func (st *Strip) Detach(path string) { st.remove(st.key, path) }

// Busy reports whether files are being checked, and would be missed by sending now.
func (st *Strip) Busy() bool { return st.checking > 0 }

// Sent clears what went with a draft. Files that were added since stay.
func (st *Strip) Sent(key string, paths []string) {
	st.problem.Say("")
	st.stopEditing(key)
	st.remove(key, paths...)
}

func (st *Strip) say(key string, err error) {
	if key != st.key {
		st.session.Report(err)
		return
	}
	st.problem.Say("")
	if err != nil {
		st.problem.Say(err.Error())
	}
	st.show()
}

// Choose attaches a file from the system's dialog.
func (st *Strip) Choose() {
	key := st.key
	pick := st.host.PickFile
	session.Go(st.session, nil, func(ctx context.Context) (string, error) { return pick(ctx, "Attach a file") }, func(path string, err error) {
		st.say(key, err)
		if path != "" {
			st.add(key, []string{path}, func(_ []api.File, err error) { st.say(key, err) })
		}
	})
}

// Drop attaches files. If there is just one path and no file at it, as with a folder, it calls otherwise.
func (st *Strip) Drop(paths []string, otherwise func()) {
	key := st.key
	st.add(key, paths, func(_ []api.File, err error) {
		if noFile(err) && len(paths) == 1 {
			otherwise()
		} else {
			st.say(key, err)
		}
	})
}

func noFile(err error) bool {
	refusal, refused := errors.AsType[*task.Refusal](err)
	return refused && refusal.Code == task.CodeNotFound
}

// pasted takes a paste that is nothing but full paths. It goes in as text after all if they are not files.
func (st *Strip) pasted(text string) (taken bool) {
	var paths []string
	for line := range strings.Lines(text) {
		path := st.host.Path(line)
		if path == "" {
			continue
		}
		if !filepath.IsAbs(path) || len(paths) > task.MaxAttachments {
			return false
		}
		paths = append(paths, path)
	}
	if paths == nil {
		return false
	}
	key := st.key
	asText := func() {
		if key == st.key {
			st.prompt.Insert(text)
		} else {
			st.session.SetDraft(key, st.session.Draft(key)+text)
		}
	}
	st.add(key, paths, func(added []api.File, err error) {
		if len(added) > 0 {
			st.say(key, nil)
			st.session.Toast(session.Toast{Text: "Attached " + task.Count(len(added), "file") + ". Undo pastes the path as text.", Undo: func() {
				st.remove(key, pathsOf(added)...)
				asText()
			}})
			return
		}
		asText()
		if !noFile(err) {
			st.say(key, err)
		}
	})
	return true
}

// add has the engine check paths, and then the limits on all of the draft's files together.
func (st *Strip) add(key string, paths []string, done func(added []api.File, err error)) {
	before := pathsOf(st.files(key))
	st.checking++
	st.OnChanged()
	session.Call(st.session, nil, func(ctx context.Context, c *api.Client) ([]api.File, error) {
		files, err := c.CheckAttachments(ctx, paths)
		if err != nil {
			return nil, err
		}
		// An earlier file that has gone is for sending to report.
		if _, err := c.CheckAttachments(ctx, slices.Concat(before, paths)); err != nil && !noFile(err) {
			return nil, err
		}
		return files, nil
	}, func(files []api.File, err error) {
		st.checking--
		have := st.files(key)
		added := slices.DeleteFunc(files, func(f api.File) bool { return slices.Contains(pathsOf(have), f.Path) })
		st.setFiles(key, append(have, added...))
		done(added, err)
	})
}

func (st *Strip) show() {
	key := st.key
	files := st.files(st.key)
	st.chips.Objects = nil
	chip := func(icon theme.Icon, text, tip string, tapped func()) *kit.Button {
		button := kit.NewButton(text, kit.Outlined, tapped)
		button.Icon = icon
		button.Trailing = theme.IconCross
		button.Tip = tip
		st.chips.Objects = append(st.chips.Objects, button)
		return button
	}
	if e := st.editing[key]; e != nil {
		chip(theme.IconPencil, e.label, "Stop taking saves from the editor", func() { st.stopEditing(key) })
	}
	var rest []kit.MenuItem
	for i, file := range files {
		name := task.OneLine(filepath.Base(file.Path), 28)
		remove := func() {
			st.problem.Say("")
			st.remove(key, file.Path)
			st.prompt.Focus()
		}
		if i < shownChips {
			chip(theme.IconFile, name+" · "+task.Bytes(file.Size), "Remove "+task.OneLine(st.host.Short(file.Path), 80), remove)
		} else {
			rest = append(rest, kit.MenuItem{Label: "Remove " + name, Action: remove})
		}
	}
	if rest != nil {
		more := chip(theme.IconFile, task.Count(len(rest), "more file"), "", nil)
		more.Trailing = theme.IconDown
		more.OnTapped = func() { kit.ShowMenu(more, rest...) }
	}
	st.chips.Hidden = len(st.chips.Objects) == 0
	st.Hidden = st.chips.Hidden && st.problem.Hidden
	st.prompt.Refresh()
	st.OnChanged()
}
