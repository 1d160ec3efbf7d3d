package newtask

import (
	"context"
	"slices"
	"strings"
	"time"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// typingPause is how long the prompt must rest before the files that it names are looked up.
const typingPause = 600 * time.Millisecond

// checkoutPart chooses the folder that a task starts in, and names what only the user's checkout has.
type checkoutPart struct {
	folder *kit.Picker
	// project is the one whose folders are on offer.
	project            task.ProjectID
	searching, looking session.Latest
	pause              *time.Timer

	card   kit.Card
	text   *kit.Paragraph
	attach *kit.Button
	// shown are the absent files that the card names.
	shown []task.AbsentFile
}

func (f *Form) makeCheckoutPart() {
	p := &f.checkout
	p.folder = kit.NewPicker("Top folder", func(string) {
		f.lookAtCheckout()
		f.update()
	})
	p.folder.Search = "Find a folder"
	p.folder.Typed = true
	p.folder.OnSearch = f.searchFolders
	p.folder.Icon = theme.IconFolder
	p.folder.Tip = "The folder that the agent starts in"

	p.text = kit.NewParagraph("", kit.Secondary.In(theme.Warning))
	p.attach = kit.NewButton("", kit.Plain, func() { f.Attachments.Drop(task.Attachable(p.shown), func() {}) })
	p.card = kit.NewCard(kit.Row(12, kit.Grow(p.text), p.attach))
	p.card.Hide()
}

// showFolderOf forgets the folder of another project.
func (f *Form) showFolderOf(project task.ProjectID) {
	p := &f.checkout
	if project != p.project {
		p.project = project
		p.folder.SetOptions(nil)
		p.folder.SetValue("")
		f.lookAtCheckoutSoon()
	}
}

func (f *Form) searchFolders(text string) {
	p := &f.checkout
	project := p.project
	session.Call(f.session, &p.searching, func(ctx context.Context, c *api.Client) ([]string, error) {
		return c.Folders(ctx, project, text)
	}, func(folders []string, _ error) {
		// A repository that cannot be read is explained under the box.
		options := []kit.Option{{Label: p.folder.Placeholder}}
		for _, folder := range folders {
			options = append(options, kit.Option{Value: folder, Label: folder})
		}
		p.folder.SetOptions(options)
	})
}

// folderChecks returns the checks of the folders that hold the chosen one.
func (f *Form) folderChecks(project api.ProjectDetail) (checks []string) {
	holding := task.FoldersDownTo(f.checkout.folder.Value())
	for _, own := range project.Folders {
		for _, command := range own.Commands {
			if command.Purpose == task.ForCheck && slices.Contains(holding, own.Folder) {
				checks = append(checks, command.Text)
			}
		}
	}
	return checks
}

func (f *Form) lookAtCheckoutSoon() {
	p := &f.checkout
	if p.pause != nil {
		p.pause.Stop()
	}
	p.pause = f.session.After(typingPause, func() {
		f.lookAtCheckout()
		f.lookForList()
	})
}

func (f *Form) lookAtCheckout() {
	request := f.request()
	if request.Repo == "" || strings.TrimSpace(request.Prompt+request.Folder) == "" {
		f.checkout.looking.Cancel()
		f.showLeftBehind(api.LeftBehind{})
		return
	}
	session.Call(f.session, &f.checkout.looking, func(ctx context.Context, c *api.Client) (api.LeftBehind, error) {
		return c.LeftBehind(ctx, request)
	}, func(left api.LeftBehind, _ error) {
		// Whatever is wrong with the request is shown when it is sent.
		f.showLeftBehind(left)
	})
}

func (f *Form) showLeftBehind(left api.LeftBehind) {
	p := &f.checkout
	text := strings.TrimSpace(task.DescribeAbsent(left.Named) + " " + strings.Join(left.Notes, " "))
	p.shown = left.Named
	if text == p.text.Text {
		return
	}
	p.text.Say(text)
	p.attach.Text = "Attach it"
	if len(task.Attachable(left.Named)) > 1 {
		p.attach.Text = "Attach them"
	}
	p.attach.Hidden = len(task.Attachable(left.Named)) == 0
	p.card.Hidden = text == ""
	f.Refresh()
}

// unseenFiles holds back a request whose prompt names absent files that the form has yet to show.
type unseenFiles struct{ api.LeftBehind }

func (unseenFiles) Error() string {
	return "Not started yet: the prompt names files that the agent would not find. Attach or commit them, or start it as it is."
}

// createIfSeen runs off the UI thread.
func createIfSeen(ctx context.Context, c *api.Client, request api.NewTask, seen []task.AbsentFile) (api.Task, error) {
	left, _ := c.LeftBehind(ctx, request) // CreateTask reports the same faults.
	if !request.Draft && slices.ContainsFunc(left.Named, func(file task.AbsentFile) bool { return !slices.Contains(seen, file) }) {
		return api.Task{}, unseenFiles{left}
	}
	return c.CreateTask(ctx, request)
}
