package agentspage

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// executable chooses an agent's program: typed, from a dialog, or among those found.
type executable struct {
	*fyne.Container
	frame
	id task.AgentID

	path        *kit.Field
	find, check *kit.Button
	candidates  *fyne.Container
	problem     *kit.Paragraph
	looking     *progress

	// saved is set while a path is on its way to the engine.
	saved func()
	// recheck asks for a check even if the path proves to be the same.
	recheck bool
}

func newExecutable(f frame, id task.AgentID, check func()) *executable {
	e := &executable{
		frame: f, id: id, problem: kit.Problem(), candidates: kit.Column(4), looking: newProgress(f.refresh),
		path: kit.NewField("A full path, or empty to let Drover look"),
	}
	e.path.OnChanged = func(string) { e.edited() }
	e.find = kit.NewButton("Find CLI", kit.Plain, e.search)
	e.check = kit.NewButton("Check CLI", kit.Plain, check)
	e.candidates.Hide()
	e.Container = labelled("Executable",
		kit.Row(8, kit.Grow(e.path), kit.NewButton("Choose a file…", kit.Plain, e.pick), e.find, e.check),
		e.looking.Container, e.candidates, e.problem)
	return e
}

// reset shows the engine's path, unless a newer one is on its way there.
func (e *executable) reset(agent api.Agent) {
	if e.saved == nil {
		e.path.Text = agent.ConfiguredPath
	}
}

func (e *executable) edited() {
	if e.saved == nil {
		e.saved = e.session.BeginEdit(e.id)
		e.save()
	}
}

// save sends one path at a time, so that an earlier keystroke cannot overtake a later one.
func (e *executable) save() {
	typed := e.path.Text
	recheck := e.recheck
	path := api.AgentPath{Path: e.host.Path(typed)}
	e.recheck = false
	session.Do(e.session, nil, func(ctx context.Context, c *api.Client) error {
		if err := c.SetAgentPath(ctx, e.id, path); err != nil || !recheck {
			return err
		}
		return c.CheckAgent(ctx, e.id)
	}, func(err error) {
		if e.path.Text != typed || e.recheck {
			e.save()
			return
		}
		e.saved()
		e.saved = nil
		if err != nil || e.problem.Visible() {
			e.say(e.problem, err)
		}
	})
}

func (e *executable) use(path string) {
	e.path.Text = path
	e.recheck = true
	e.forgetCandidates()
	e.edited()
	e.refresh()
}

func (e *executable) pick() {
	title := "Choose the program of " + e.session.AgentName(e.id)
	e.looking.start("Waiting for the file dialog…")
	session.Go(e.session, &e.looking.Latest, func(ctx context.Context) (string, error) {
		return e.host.PickFile(ctx, title)
	}, func(path string, err error) {
		e.looking.stop()
		e.say(e.problem, err)
		if path != "" {
			e.use(path)
		}
	})
	e.refresh()
}

func (e *executable) forgetCandidates() {
	e.looking.stop()
	e.candidates.Objects = nil
	e.candidates.Hidden = true
}

// search lists the files that may be the agent. None of them is started.
func (e *executable) search() {
	e.forgetCandidates()
	e.looking.start("Looking…")
	session.Call(e.session, &e.looking.Latest, func(ctx context.Context, c *api.Client) ([]string, error) {
		return c.Candidates(ctx, e.id)
	}, func(paths []string, err error) {
		e.looking.stop()
		for _, path := range paths {
			use := kit.NewButton("Use and check", kit.Plain, func() { e.use(path) })
			e.candidates.Add(inset(kit.Row(8, kit.NewParagraph(e.host.Short(path), kit.Body), use)))
		}
		if len(paths) == 0 {
			e.candidates.Add(kit.NewParagraph("No candidate was found. Install "+e.session.AgentName(e.id)+
				", choose its file, or add its folder under “Where Drover looks”.", kit.Secondary))
		}
		e.candidates.Hidden = err != nil
		e.say(e.problem, err)
	})
	e.refresh()
}
