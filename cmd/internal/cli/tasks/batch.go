package tasks

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

// batchFlags are the flags of `drover batch`.
type batchFlags struct {
	each   taskFlags
	limits limitFlags
	source api.BatchSource
	title  string
	dryRun bool
}

// notForBatches says what to do in place of each flag of run that a batch does not take.
var notForBatches = [][2]string{
	{"group", "name each item's project in the list"},
	{"under", "name each item's project in the list"},
	{"canary", "make the other items wait for the first, with \"after: 1\""},
	{"limit", "`drover queue set --limit` says how many tasks run at once"},
	{"preflight", "--dry-run shows the tasks without starting them"},
	{"issue", "--issues takes a search, such as label:bug"},
}

func batchCommand(c *cli.Invocation) *cobra.Command {
	var f batchFlags
	var request api.NewBatch
	cmd := &cobra.Command{
		Use:   "batch [flags] FILE|-",
		Short: "Make a task of each item of a list, on autopilot",
		Long: "Make a task of each item of a Markdown list or checklist, each ## section, or each row of a CSV file, and return.\n" +
			"Ticked items are skipped, and indented lines belong to their item. A FILE of - is read from stdin.\n" +
			"An item may end with (project: NAME, after: 2). If any item is refused, nothing starts.\n" +
			"With --issues the items come from the forge, and there is no FILE. --json prints an array.",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("issues") {
				return cli.Takes(0, 0)(cmd, args)
			}
			return cli.Takes(1, 1)(cmd, args)
		},
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			if request, err = f.read(cmd); err != nil {
				return err
			}
			return f.readSource(c, args)
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			list, err := f.readItems(ctx, client)
			if err != nil {
				return err
			}
			printUnused(c.Stderr, list)
			request.Title = cmp.Or(f.title, list.Title)
			request.Items = list.Items
			if f.dryRun {
				return showBatch(ctx, c, client, request)
			}
			return startBatch(ctx, c, client, request)
		}),
	}
	f.add(cmd)
	cmd.AddCommand(batchListCommand(c), batchEditCommand(c))
	return c.JSONFlag(cmd)
}

func (f *batchFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.each.add(cmd)
	f.limits.add(cmd)
	flags.BoolVar(&f.dryRun, "dry-run", false, "only show the tasks, and what is wrong with any")
	flags.StringVar(&f.source.Issues, "issues", "", "take the open issues that this `SEARCH` finds on the forge, such as label:bug, with their comments")
	flags.StringVar((*string)(&f.source.Format), "format", "", "read the file as a list, sections or csv (told from the file)")
	flags.StringVar(&f.title, "title", "", "the batch's name (the list's heading, or the file's name)")
	flags.Lookup("agent").Usage = "the agent's id, or ID:MODEL, of the items that name none (the project's default, or the only one installed)"
	flags.Lookup("repo").Usage = "a folder in the repository of the items that name none (this one)"
	flags.Lookup("template").Usage = "end each prompt with this template"
	flags.Lookup("autopilot").Usage = "see each task through with nobody there (on; --autopilot=false switches it off)"
	flags.Lookup("once-merged").Usage = "a task that waits for others starts only once they are merged"
	flags.Lookup("detach").Hidden = true
	for _, unfit := range notForBatches {
		flags.Lookup(unfit[0]).Hidden = true
	}
}

// read checks the flags, and returns a request that lacks only its items.
func (f *batchFlags) read(cmd *cobra.Command) (request api.NewBatch, err error) {
	for _, unfit := range notForBatches {
		if cmd.Flags().Changed(unfit[0]) {
			return request, task.Refuse(task.CodeInvalid, "A batch takes no --%s; %s.", unfit[0], unfit[1])
		}
	}
	switch {
	case f.each.to.isConvoy():
		return request, task.Refuse(task.CodeInvalid, "A batch takes one --agent and one --repo; an item of the list can name others.")
	case cmd.Flags().Changed("detach") && !f.each.turn.Detach:
		return request, task.Refuse(task.CodeInvalid, "A batch always returns at once; `drover wait --all` waits for it.")
	case cmd.Flags().Changed("issues") && strings.TrimSpace(f.source.Issues) == "":
		return request, task.Refuse(task.CodeInvalid, "The search is empty; give one such as label:bug, or is:open for every open issue.")
	}
	if err := f.each.read(cmd); err != nil {
		return request, err
	}
	request.Each = f.each.request
	request.Each.Options = f.each.to.options(request.Each.Options)[0]
	err = f.limits.overlay(cmd, &request.BatchLimits, time.Now())
	return request, err
}

// readSource reads the list here, since only this process can open a name such as /dev/stdin.
func (f *batchFlags) readSource(c *cli.Invocation, args []string) (err error) {
	source := &f.source
	if source.Dir, err = os.Getwd(); err != nil {
		return err
	}
	source.Repo = cmp.Or(f.each.request.Repo, source.Dir)
	if len(args) == 0 {
		return nil
	}
	from := c.Stdin
	if args[0] != "-" {
		paths, err := cli.AbsolutePaths(args)
		if err != nil {
			return unreadableList(err)
		}
		file, err := os.Open(paths[0])
		if err != nil {
			return unreadableList(err)
		}
		defer file.Close()
		source.Path = paths[0]
		from = file
	}
	if source.Text, err = io.ReadAll(io.LimitReader(from, task.MaxBatchBytes+1)); err != nil {
		return unreadableList(err)
	}
	if len(source.Text) == 0 {
		return task.Refuse(task.CodeInvalid, "The list is empty.")
	}
	return nil
}

func unreadableList(err error) error {
	return task.Refuse(task.CodeInvalid, "The list cannot be read (%v); give a file, or - for stdin.", err)
}

// readItems puts a template after each item's text, since the first line names the task.
func (f *batchFlags) readItems(ctx context.Context, client *api.Client) (api.BatchList, error) {
	list, err := client.ReadBatch(ctx, f.source)
	if err != nil || f.each.from.Template == "" {
		return list, err
	}
	template, err := client.Template(ctx, f.each.from.Template)
	for i := range list.Items {
		list.Items[i].Prompt = task.JoinPrompts(list.Items[i].Prompt, template.Prompt)
	}
	return list, err
}

// showBatch is the dry run. It fails if the real one would.
func showBatch(ctx context.Context, c *cli.Invocation, client *api.Client, request api.NewBatch) error {
	checked, err := client.CheckBatch(ctx, request)
	if err != nil {
		return err
	}
	if err := c.Print(checked.Items, func() { printItems(c.Stdout, checked.Items) }); err != nil {
		return err
	}
	printBatchNotes(c.Stderr, checked.Notes)
	printLimits(c.Stderr, request.BatchLimits)
	faulty := slices.DeleteFunc(slices.Clone(checked.Items), func(item api.BatchItem) bool { return item.Problem == "" })
	if len(faulty) > 0 {
		printProblems(c.Stderr, faulty)
		return task.Refuse(task.CodeInvalid, "The batch would be refused, because of %s.", task.Count(len(faulty), "item"))
	}
	cli.Say(c.Stderr, "That would be %s. Nothing was started.", task.Count(len(checked.Items), "task"))
	return nil
}

func startBatch(ctx context.Context, c *cli.Invocation, client *api.Client, request api.NewBatch) error {
	created, err := client.CreateBatch(ctx, request)
	if err != nil {
		return err
	}
	if err := c.Print(created.Tasks, func() { printBatchTasks(c.Stdout, created.Tasks) }); err != nil {
		return err
	}
	printBatchNotes(c.Stderr, created.Notes)
	turns.ShowNotices(ctx, c, client, created.Tasks)
	cli.Say(c.Stderr, "Batch %s has %s.", created.ID, task.Count(len(created.Tasks), "task"))
	printLimits(c.Stderr, created.BatchLimits)
	switch {
	case request.Each.Draft:
		cli.Say(c.Stderr, "They are drafts. Next: drover queue add TASK")
	case created.Tasks[0].Autopilot.On():
		cli.Say(c.Stderr, "Next: `drover wait --all` returns when nothing more will happen without you, and `drover digest` shows the result.")
	default:
		cli.Say(c.Stderr, "Next: `drover wait --all` returns when nothing more will happen without you, and `drover list` shows the result.")
	}
	if slices.ContainsFunc(created.Tasks, func(t api.Task) bool { return t.Hold == task.HoldPaused }) {
		cli.Say(c.Stderr, "The queue is paused, so none of them starts until `drover queue resume`.")
	}
	return nil
}
