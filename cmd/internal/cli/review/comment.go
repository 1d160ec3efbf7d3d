package review

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func commentCommand(c *cli.Invocation) *cobra.Command {
	list := c.JSONFlag(&cobra.Command{
		Use: "list TASK", Short: "List a task's comments, each where its code now is", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			return printComments(ctx, c, client, task.ID(args[0]))
		}),
	})
	edit := &cobra.Command{Use: "edit TASK COMMENT TEXT|-", Short: "Replace the text of a comment that is not sent yet", Args: cli.Takes(3, 3)}
	changesComment(c, edit, func(ctx context.Context, client *api.Client, id task.ID, comment int, args []string) error {
		text, err := c.ReadArg(args[0], maxCommentInput)
		if err != nil {
			return err
		}
		return client.ChangeComment(ctx, id, comment, api.CommentChange{Text: text})
	})
	accept := &cobra.Command{Use: "accept TASK COMMENT", Short: "Let another reviewer's comment go to the agent", Args: cli.Takes(2, 2)}
	changesComment(c, accept, func(ctx context.Context, client *api.Client, id task.ID, comment int, _ []string) error {
		return client.ChangeComment(ctx, id, comment, api.CommentChange{Accept: true})
	})
	remove := &cobra.Command{Use: "remove TASK COMMENT", Short: "Delete a comment", Args: cli.Takes(2, 2)}
	changesComment(c, remove, func(ctx context.Context, client *api.Client, id task.ID, comment int, _ []string) error {
		return client.RemoveComment(ctx, id, comment)
	})
	return cli.Family("comment", "Comment on a task's changes; the next continue takes the comments to the agent", addCommentCommand(c), list, edit, accept, remove)
}

// maxCommentInput is well over the limit, which the engine applies after trimming.
const maxCommentInput = 4 * task.MaxComment

var linesSuffix = regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)

func addCommentCommand(c *cli.Invocation) *cobra.Command {
	var (
		scope scopeFlags
		old   bool
	)
	cmd := &cobra.Command{
		Use:   "add TASK [PATH[:LINE[-LINE]]] TEXT|-",
		Short: "Comment on some lines, on a file, or on the whole work",
		Args:  cli.Takes(2, 3),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			reviews, err := scope.reviewEach(ctx, client, task.ID(args[0]))
			if err != nil {
				return err
			}
			// The engine asks for the project of a path. Any will do for the whole work.
			id := task.ID(args[0])
			r := reviews[0]
			if len(args) == 2 {
				id = id.In(r.Workspace)
			}
			if len(args) == 2 && len(reviews) > 1 {
				r.View = task.View{}
			}
			comment := api.NewComment{ShownFile: api.ShownFile{View: r.View}}
			if comment.Text, err = c.ReadArg(args[len(args)-1], maxCommentInput); err != nil {
				return err
			}
			if name := args[1]; len(args) == 3 {
				if place := linesSuffix.FindStringSubmatch(name); place != nil {
					name = place[1]
					comment.Line, _ = strconv.Atoi(place[2])
					comment.EndLine, _ = strconv.Atoi(place[3])
				}
				comment.ShownFile, _ = findFile(r, name)
			}
			if old {
				comment.Side = task.SideOld
			}
			added, err := client.AddComment(ctx, id, comment)
			if err != nil {
				return err
			}
			return c.Print(added, func() {
				cli.Say(c.Stdout, "Comment %d goes to the agent with the next `drover continue %s`.", added.ID, id.In(""))
			})
		}),
	}
	cmd.Flags().BoolVar(&old, "old", false, "the lines are those of the file before the change")
	scope.add(cmd)
	cli.PerProject(cmd)
	return c.JSONFlag(cmd)
}

// changesComment makes cmd change the comment that TASK and COMMENT name, and then list the task's comments.
func changesComment(c *cli.Invocation, cmd *cobra.Command, change func(ctx context.Context, client *api.Client, id task.ID, comment int, rest []string) error) {
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		id := task.ID(args[0])
		comment, err := strconv.Atoi(args[1])
		if err != nil {
			return task.Refuse(task.CodeInvalid, "%q is not the number of a comment; `drover comment list %s` shows them.", args[1], id)
		}
		if err := change(ctx, client, id, comment, args[2:]); err != nil {
			return err
		}
		return printComments(ctx, c, client, id)
	})
	c.JSONFlag(cmd)
}

func printComments(ctx context.Context, c *cli.Invocation, client *api.Client, id task.ID) error {
	scope := scopeFlags{query: api.ReviewQuery{Limit: 1}}
	reviews, err := scope.reviewEach(ctx, client, id)
	if err != nil {
		return err
	}
	comments := reviews[0].Comments
	for _, other := range reviews[1:] {
		// Every project of a linked task repeats the comments on the whole work.
		onFiles := slices.DeleteFunc(other.Comments, func(c task.Comment) bool { return c.Path == "" })
		comments = append(comments, onFiles...)
	}
	return c.Print(comments, func() {
		if len(comments) == 0 {
			cli.Say(c.Stderr, "Task %s has no comments.", id)
		}
		cli.Table(c.Stdout, commentRows(comments))
	})
}

func commentRows(comments []task.Comment) (rows [][]string) {
	for _, comment := range comments {
		place := path.Join(comment.Workspace, comment.Place())
		text := comment.Text
		if comment.Side == task.SideOld {
			place += " (old side)"
		}
		if comment.Outdated {
			place += " (outdated)"
		}
		if comment.Author.Kind != task.AuthorUser {
			text = comment.Author.Name + ": " + text
		}
		rows = append(rows, []string{fmt.Sprint("Comment ", comment.ID), string(comment.State), place, text})
	}
	return rows
}
