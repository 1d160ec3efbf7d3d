package settings

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	folderDraft = "worktrees-folder"
	// listedTasks is how many of the largest tasks are listed.
	listedTasks = 8
)

// disk is the part of Settings that shows the room taken, and frees it.
type disk struct {
	*fyne.Container
	session             *session.Session
	host                host.Host
	refresh             func()
	found               api.Disk
	measuring, changing session.Latest

	folder           *kit.Field
	use, free, empty *kit.Button
	minFree, spares  *kit.Picker
	summary, problem *kit.Paragraph
	tasks            *fyne.Container
}

// newDisk returns the part. It measures nothing until it is asked to.
func newDisk(s *session.Session, h host.Host, refresh func()) *disk {
	d := &disk{session: s, refresh: refresh, host: h, folder: kit.NewField("Drover's data folder"), summary: kit.NewParagraph("", kit.Body), problem: kit.Problem(), tasks: kit.Column(4)}
	d.use = kit.NewButton("Use", kit.Plain, d.useFolder)
	d.free = kit.NewButton("Free finished tasks…", kit.Plain, func() { d.confirm(d.spare()) })
	d.empty = kit.NewButton("Empty build caches", kit.Plain, func() { d.delete(api.Free{BuildCaches: true}) })
	d.empty.Hidden = true
	d.folder.Text = s.Draft(folderDraft)
	d.folder.OnSubmitted = func(string) { d.useFolder() }
	d.folder.OnChanged = func(text string) {
		if text == h.Short(d.found.Folder) {
			text = ""
		}
		s.SetDraft(folderDraft, text)
	}
	d.minFree = kit.NewPicker("", func(value string) {
		megabytes, _ := strconv.Atoi(value)
		d.change(func(settings *api.DiskSettings) { settings.MinFreeMB = megabytes })
	})
	d.minFree.Width = 220
	d.minFree.Options = []kit.Option{{Value: "0", Label: "Never"}}
	for _, megabytes := range []int64{250, 1000, 5000, 20000} {
		d.minFree.Options = append(d.minFree.Options, kit.Option{Value: fmt.Sprint(megabytes), Label: "Under " + strings.Replace(task.Bytes(megabytes*1e6), ".0", "", 1) + " free"})
	}
	d.spares = kit.NewPicker("", func(value string) {
		d.change(func(settings *api.DiskSettings) { settings.NoSpares = value == "true" })
	})
	d.spares.Width = 220
	d.spares.Options = []kit.Option{{Value: "false", Label: "Kept ready"}, {Value: "true", Label: "Off"}}
	d.Container = kit.Column(10,
		kit.Row(12, kit.Width(kit.NameWidth, kit.NewLabel("Worktrees in", kit.Body)), kit.Grow(d.folder), kit.Row(8, d.use, kit.NewButton("Choose…", kit.Plain, d.pick))),
		kit.Choice("Hold the queue", d.minFree, "An agent on a full disk could lose its work."),
		kit.Choice("Spare checkouts", d.spares, "With one ready, a task in a large project starts at once."),
		d.problem, kit.NewLine(), d.summary, d.tasks, kit.Row(8, d.empty, d.free, d.free.Reason()))
	d.free.SetDisabled("Not measured yet.")
	return d
}

// measure reads the settings and the room taken anew.
func (d *disk) measure() {
	d.summary.SetText("Measuring…")
	session.Call(d.session, &d.measuring, func(ctx context.Context, c *api.Client) (api.Disk, error) { return c.Disk(ctx) }, func(found api.Disk, err error) {
		if err != nil {
			d.summary.SetText(err.Error())
			return
		}
		d.found = found
		d.show()
	})
}

func (d *disk) spare() (spare []api.TaskDisk) {
	for _, t := range d.found.Tasks {
		if t.Spare() {
			spare = append(spare, t)
		}
	}
	return spare
}

func (d *disk) show() {
	d.folder.SetText(cmp.Or(d.session.Draft(folderDraft), d.host.Short(d.found.Folder)))
	d.minFree.SetValue(strconv.Itoa(d.found.MinFreeMB))
	d.spares.SetValue(strconv.FormatBool(d.found.NoSpares))
	var open, finished int64
	d.tasks.Objects = nil
	for i, t := range d.found.Tasks {
		if t.State.Closed() {
			finished += t.Bytes
		} else {
			open += t.Bytes
		}
		if i < listedTasks || t.Caution != "" {
			d.tasks.Objects = append(d.tasks.Objects, d.taskRow(t))
		}
	}
	d.tasks.Hidden = len(d.found.Tasks) == 0
	d.summary.Text = fmt.Sprintf("Drover holds %s in all. Open tasks take %s, finished tasks %s and history %s.",
		task.Bytes(d.found.TotalBytes), task.Bytes(open), task.Bytes(finished), task.Bytes(d.found.HistoryBytes))
	d.summary.Text += fmt.Sprintf(" The checkpoints of finished tasks take %s, Drover's files inside your repositories %s, and caches and the rest %s.",
		task.Bytes(d.found.CheckpointsBytes), task.Bytes(d.found.InRepositoriesBytes), task.Bytes(d.found.CacheBytes+d.found.OtherBytes))
	if d.found.SparesBytes > 0 {
		d.summary.Text += " Spare checkouts take " + task.Bytes(d.found.SparesBytes) + "."
	}
	d.empty.Hidden = d.found.BuildCachesBytes == 0
	if !d.empty.Hidden {
		d.summary.Text += " The caches of builds in the sandbox take " + task.Bytes(d.found.BuildCachesBytes) + "."
	}
	if free := d.found.FreeBytes; free != nil {
		d.summary.Text += " " + task.Bytes(*free) + " is free."
	}
	d.free.SetDisabled("")
	if len(d.spare()) == 0 {
		d.free.SetDisabled("Finished tasks have left nothing to spare.")
	}
	d.refresh()
}

func (d *disk) taskRow(t api.TaskDisk) fyne.CanvasObject {
	action := kit.NewButton("Open", kit.Link, func() { d.session.ShowTask(t.ID) })
	if t.State.Closed() {
		action.Text = "Free…"
		action.OnTapped = func() { d.confirm([]api.TaskDisk{t}) }
	}
	return kit.Row(12, kit.Grow(kit.NewLabel(t.Title, kit.Body)), kit.Width(112, kit.NewLabel(t.State.Label(), kit.Secondary)),
		kit.Width(64, kit.FlushRight(kit.NewLabel(task.Bytes(t.Bytes), kit.Secondary))), kit.Width(52, action))
}

// confirm names what would be gone for good.
func (d *disk) confirm(tasks []api.TaskDisk) {
	var (
		free    api.Free
		size    int64
		ignored []string
		text    string
	)
	seen := map[string]bool{}
	for _, t := range tasks {
		free.Tasks = append(free.Tasks, t.ID)
		size = size + t.Bytes
		text = strings.TrimLeft(text+t.Caution+" ", " ")
		for _, name := range t.Ignored {
			if !seen[name] {
				seen[name] = true
				ignored = append(ignored, name)
			}
		}
	}
	text += "Checkpoints stay, so a discarded task can still be restored."
	if ignored != nil {
		text += " These files are in no checkpoint, and will be gone for good: " + strings.Join(ignored, ", ") + "."
	}
	title := "Free " + task.Bytes(size) + " from " + task.Count(len(tasks), "finished task") + "?"
	kit.Confirm(kit.CanvasOf(d.free), title, text, kit.NewButton("Delete the files", kit.Danger, func() {
		d.free.SetDisabled("Deleting…")
		d.delete(free)
	}))
}

func (d *disk) delete(free api.Free) {
	d.summary.SetText("Deleting…")
	session.Call(d.session, nil, func(ctx context.Context, c *api.Client) (api.Freed, error) { return c.Free(ctx, free) }, func(freed api.Freed, err error) {
		d.done(err)
		if err == nil {
			d.problem.Say(strings.Join(freed.Notes, "\n"))
			d.session.Toast(session.Toast{Text: "Freed " + task.Bytes(freed.Bytes) + "."})
		}
	})
}

func (d *disk) done(err error) {
	d.problem.Report(err)
	d.measure()
}

func (d *disk) pick() {
	session.Go(d.session, &d.changing, func(ctx context.Context) (string, error) {
		return d.host.PickFolder(ctx, "Choose a folder for worktrees")
	}, func(path string, err error) {
		d.session.Report(err)
		if path != "" {
			d.folder.SetText(path)
			d.useFolder()
		}
	})
}

func (d *disk) useFolder() {
	path := d.host.Path(d.folder.Text)
	d.change(func(settings *api.DiskSettings) { settings.Folder = path })
}

func (d *disk) change(edit func(*api.DiskSettings)) {
	session.Call(d.session, &d.changing, func(ctx context.Context, c *api.Client) (api.DiskSettings, error) {
		settings, err := c.DiskSettings(ctx)
		if err != nil {
			return settings, err
		}
		edit(&settings)
		return c.SetDiskSettings(ctx, settings)
	}, func(settings api.DiskSettings, err error) {
		if err == nil && settings.Folder != d.found.Folder {
			d.session.SetDraft(folderDraft, "")
			d.session.Toast(session.Toast{Text: "New tasks get their worktrees in " + d.host.Short(settings.Folder) + ". Those that exist stay where they are."})
		}
		d.done(err)
	})
}
