package main

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) commentCommand() *cobra.Command {
	return family("comment", "Comment on a task's changes; the next continue takes the comments to the agent", c.addCommentCommand(),
		c.commentsCommand("list TASK", "List a task's comments, each where its code now is", nil),
		c.commentsCommand("edit TASK COMMENT TEXT|-", "Replace the text of a comment that is not sent yet",
			func(ctx context.Context, client *api.Client, id task.ID, comment int, args []string) error {
				text, err := c.readArg(args[0], commentRoom)
				if err != nil {
					return err
				}
				return client.ChangeComment(ctx, id, comment, api.CommentChange{Text: text})
			}),
		c.commentsCommand("accept TASK COMMENT", "Let another reviewer's comment go to the agent",
			func(ctx context.Context, client *api.Client, id task.ID, comment int, _ []string) error {
				return client.ChangeComment(ctx, id, comment, api.CommentChange{Accept: true})
			}),
		c.commentsCommand("remove TASK COMMENT", "Delete a comment",
			func(ctx context.Context, client *api.Client, id task.ID, comment int, _ []string) error {
				return client.RemoveComment(ctx, id, comment)
			}))
}

// commentRoom is well over the limit, which the engine applies after trimming.
const commentRoom = 4 * task.MaxComment

var linesSuffix = regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)

func (c *cli) addCommentCommand() *cobra.Command {
	var (
		scope scopeFlags
		old   bool
	)
	cmd := &cobra.Command{
		Use:   "add TASK [PATH[:LINE[-LINE]]] TEXT|-",
		Short: "Comment on some lines, on a file, or on the whole work",
		Args:  takes(2, 3),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			reviews, err := scope.reviewEach(ctx, client, task.ID(args[0]))
			if err != nil {
				return err
			}
			// The engine asks for the project of a path. Any will do for the whole work.
			id, r := task.ID(args[0]), reviews[0]
			if len(args) == 2 {
				id = id.In(r.Workspace)
			}
			if len(args) == 2 && len(reviews) > 1 {
				r.View = task.View{}
			}
			comment := api.NewComment{ShownFile: api.ShownFile{View: r.View}}
			if comment.Text, err = c.readArg(args[len(args)-1], commentRoom); err != nil {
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
			return c.print(added, func() {
				say(c.stdout, "Comment %d goes to the agent with the next `drover continue %s`.", added.ID, id.In(""))
			})
		}),
	}
	cmd.Flags().BoolVar(&old, "old", false, "the lines are those of the file before the change")
	return c.jsonFlag(scope.add(cmd))
}

// commentsCommand lists a task's comments, after change if there is one.
func (c *cli) commentsCommand(use, short string, change func(ctx context.Context, client *api.Client, id task.ID, comment int, args []string) error) *cobra.Command {
	arguments := strings.Count(use, " ")
	return c.jsonFlag(&cobra.Command{
		Use: use, Short: short, Args: takes(arguments, arguments),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if change != nil {
				comment, err := strconv.Atoi(args[1])
				if err != nil {
					return task.Refuse(task.CodeInvalid, "%q is not the number of a comment; `drover comment list %s` shows them.", args[1], args[0])
				}
				if err := change(ctx, client, task.ID(args[0]), comment, args[2:]); err != nil {
					return err
				}
			}
			reviews, err := (&scopeFlags{query: api.ReviewQuery{Limit: 1}}).reviewEach(ctx, client, task.ID(args[0]))
			if err != nil {
				return err
			}
			r := reviews[0]
			for _, other := range reviews[1:] {
				r.Comments = append(r.Comments, slices.DeleteFunc(other.Comments, func(c task.Comment) bool { return c.Path == "" })...)
			}
			return c.print(r.Comments, func() {
				if len(r.Comments) == 0 {
					say(c.stderr, "Task %s has no comments.", args[0])
				}
				table(c.stdout, commentRows(r.Comments))
			})
		}),
	})
}

func commentRows(comments []task.Comment) (rows [][]string) {
	for _, comment := range comments {
		place, text := path.Join(comment.Workspace, comment.Place()), comment.Text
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
