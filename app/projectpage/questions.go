package projectpage

import (
	"context"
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

// Questions is what a project needs its user to decide: where it has gone,
// whether its commands may run, and whether to copy its .env files and personal agent settings.
type Questions struct {
	*fyne.Container
	// OnLoaded is told the project whenever it has been read.
	OnLoaded func(api.ProjectDetail)

	session            *session.Session
	host               host.Host
	project            api.ProjectDetail
	loading, answering session.Latest

	missing, approval, offer kit.Card
	// widening stands in for approval when only folders wait for an answer.
	widening              kit.Card
	folders               *commandList
	place                 *kit.Field
	commands              *commandList
	cause, files, problem *kit.Paragraph
}

// NewQuestions returns a column that is hidden until there is something to ask.
func NewQuestions(s *session.Session, h host.Host) *Questions {
	q := &Questions{
		OnLoaded: func(api.ProjectDetail) {}, session: s, host: h, commands: newCommandList(), problem: kit.Problem(),
		place: kit.NewField("The repository's new folder"), cause: kit.NewParagraph("", kit.Secondary), files: kit.NewParagraph("", kit.Secondary),
	}
	question := func(mark kit.Mark, title string, rows ...fyne.CanvasObject) kit.Card {
		heading := kit.NewStatus(mark, title)
		heading.Word.MaxWidth = 480
		return kit.NewCard(kit.Column(8, append([]fyne.CanvasObject{heading}, rows...)...))
	}
	button := func(label string, tapped func()) *kit.Button { return kit.NewButton(label, kit.Plain, tapped) }
	asking := kit.Mark{Icon: theme.IconQuestion, Color: theme.Warning}
	q.place.OnSubmitted = q.move
	q.missing = question(kit.MarkProblem, "The repository cannot be opened", q.cause,
		kit.Row(8, kit.Grow(q.place), button("Use this folder", func() { q.move(q.place.Text) }), button("Find it…", q.find)))
	q.approval = question(asking, "May this repository's commands run?",
		kit.NewParagraph("They come from its .drover.toml files or its settings for an agent, and can run with your own rights. If the text changes, you are asked again.", kit.Secondary),
		q.commands, kit.Row(8,
			button("Approve these commands", func() { q.decide(q.project.Undecided, true) }),
			button("Never run them", func() { q.decide(q.project.Undecided, false) })))
	q.folders = newCommandList()
	q.widening = question(asking, "May this repository widen the sandbox?",
		kit.NewParagraph("Its .drover.toml lists these for tasks in the mode “Full, sandboxed”. If the list grows, you are asked again.", kit.Secondary),
		q.folders, kit.Row(8,
			button("Open these to it", func() { q.decide(q.project.Undecided, true) }),
			button("Keep them closed", func() { q.decide(q.project.Undecided, false) })))
	q.offer = question(kit.Mark{Icon: theme.IconFile, Color: theme.Accent}, "Copy these ignored files into each worktree?", q.files, kit.Row(8,
		button("Copy them", func() { q.answerOffer(q.project.Offered) }), button("Do not copy", func() { q.answerOffer(nil) })))
	q.Container = kit.Column(8, q.missing.Container, q.approval.Container, q.widening.Container, q.offer.Container, q.problem)
	q.draw()
	s.OnProjects(q.Reload)
	return q
}

// Ask turns to a project, or to none for an empty id.
func (q *Questions) Ask(id task.ProjectID) {
	if id != q.project.ID {
		q.answering.Cancel()
		q.project = api.ProjectDetail{Project: task.Project{ID: id}}
		q.problem.Say("")
		q.draw()
		q.Reload()
	}
}

// Project returns the project as last read. Until then it has only its id.
func (q *Questions) Project() api.ProjectDetail { return q.project }

// Reload reads the project again.
func (q *Questions) Reload() {
	id := q.project.ID
	if _, known := q.session.Project(id); !known {
		q.loading.Cancel()
		return
	}
	session.Call(q.session, &q.loading, func(ctx context.Context, c *api.Client) (api.ProjectDetail, error) {
		return c.Project(ctx, id)
	}, func(project api.ProjectDetail, err error) {
		// Without an engine the window says so, and the project is read again with the next.
		if err == nil {
			q.take(project)
		}
	})
}

func (q *Questions) take(project api.ProjectDetail) {
	q.project = project
	q.draw()
	q.OnLoaded(project)
}

func (q *Questions) draw() {
	p := q.project
	commands := slices.ContainsFunc(p.Undecided, func(c task.Command) bool { return !c.Purpose.WidensSandbox() })
	q.missing.Hidden = !p.Missing
	q.approval.Hidden = !commands
	q.offer.Hidden = len(p.Offered) == 0
	q.widening.Hidden = commands || len(p.Undecided) == 0
	q.folders.show(p.Undecided)
	q.cause.Text = strings.Join(p.Problems, " ")
	q.files.Text = "Git ignores " + strings.Join(p.Offered, ", ") + ", which a new worktree would lack. Agents can read the copies, which are never committed."
	q.commands.show(p.Undecided)
	q.Hidden = q.missing.Hidden && q.approval.Hidden && q.widening.Hidden && q.offer.Hidden && q.problem.Hidden
	q.Refresh()
}

func (q *Questions) answer(send func(context.Context, *api.Client, task.ProjectID) (api.ProjectDetail, error)) {
	id := q.project.ID
	session.Call(q.session, &q.answering, func(ctx context.Context, c *api.Client) (api.ProjectDetail, error) {
		return send(ctx, c, id)
	}, func(project api.ProjectDetail, err error) {
		q.problem.Report(err)
		if err != nil {
			project = q.project
		}
		q.take(project)
	})
}

// decide sends the very text that is on screen.
func (q *Questions) decide(commands []task.Command, approve bool) {
	q.answer(func(ctx context.Context, c *api.Client, id task.ProjectID) (api.ProjectDetail, error) {
		return c.AnswerCommands(ctx, id, api.CommandAnswer{Commands: commands, Approve: approve})
	})
}

func (q *Questions) answerOffer(files []string) {
	q.answer(func(ctx context.Context, c *api.Client, id task.ProjectID) (api.ProjectDetail, error) {
		return c.AnswerOffer(ctx, id, api.OfferAnswer{Files: files})
	})
}

func (q *Questions) move(typed string) {
	to := api.NewProject{Path: q.host.Path(typed)}
	q.answer(func(ctx context.Context, c *api.Client, id task.ProjectID) (api.ProjectDetail, error) {
		return c.MoveProject(ctx, id, to)
	})
}

func (q *Questions) find() {
	session.Go(q.session, &q.answering, func(ctx context.Context) (string, error) {
		return q.host.PickFolder(ctx, "Where is the repository now?")
	}, func(path string, err error) {
		q.session.Report(err)
		if path != "" {
			q.place.SetText(path)
			q.move(path)
		}
	})
}
