package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) diskCommand() *cobra.Command {
	cmd := c.jsonFlag(&cobra.Command{
		Use:   "disk",
		Short: "Show the room that worktrees take, free it, or choose where they live",
		Args:  takes(0, 0),
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			disk, err := client.Disk(ctx)
			if err != nil {
				return err
			}
			return c.print(disk, func() { c.printDisk(disk) })
		}),
	})
	cmd.AddCommand(c.diskFreeCommand(), c.diskSetCommand())
	return cmd
}

func (c *cli) printDisk(disk api.Disk) {
	free := "unknown"
	if disk.FreeBytes != nil {
		free = task.Bytes(*disk.FreeBytes)
	}
	spares := task.Bytes(disk.SparesBytes)
	if disk.NoSpares {
		spares = "off"
	}
	table(c.stdout, [][]string{{"Worktrees in", disk.Folder}, {"Free there", free}, {"History", task.Bytes(disk.HistoryBytes)}, {"Spare checkouts", spares}})
	rows := [][]string{{"ID", "STATE", "SIZE", "TITLE", "IN NO CHECKPOINT"}}
	var spare int64
	for _, t := range disk.Tasks {
		rows = append(rows, []string{string(t.ID), string(t.State), task.Bytes(t.Bytes), task.OneLine(t.Title, 40), strings.Join(t.Ignored, ", ") + " " + t.Caution})
		if t.Spare() {
			spare += t.Bytes
		}
	}
	if len(disk.Tasks) > 0 {
		say(c.stdout, "")
		table(c.stdout, rows)
	}
	if spare > 0 {
		say(c.stdout, "\n`drover disk free` deletes the %s that finished tasks left.", task.Bytes(spare))
	}
}

func (c *cli) diskFreeCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "free [TASK...]",
		Short: "Delete the worktrees and ignored files that merged or discarded tasks left",
		Long: "Delete the worktrees and ignored files that merged or discarded tasks left. Checkpoints stay; the ignored\n" +
			"files, which `drover disk` names, are gone for good. What may hold work is freed only if its task is named.",
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			free := api.Free{Tasks: taskIDs(args)}
			if len(args) == 0 {
				disk, err := client.Disk(ctx)
				if err != nil {
					return err
				}
				for _, t := range disk.Tasks {
					if t.Spare() {
						free.Tasks = append(free.Tasks, t.ID)
					} else if t.Caution != "" {
						say(c.stderr, "Task %s stays unless you name it. %s", t.ID, t.Caution)
					}
				}
			}
			freed, err := client.Free(ctx, free)
			if err != nil {
				return err
			}
			c.printNotes(freed.Notes)
			return c.print(freed, func() {
				say(c.stdout, "Freed %s from %s.", task.Bytes(freed.Bytes), task.Count(len(freed.Tasks), "task"))
			})
		}),
	})
}

func (c *cli) diskSetCommand() *cobra.Command {
	var given api.DiskSettings
	var spares bool
	cmd := &cobra.Command{Use: "set [flags]", Short: "Choose where the worktrees of new tasks live", Args: takes(0, 0)}
	cmd.RunE = withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
		s, err := client.DiskSettings(ctx)
		overlay(cmd, "min-free-mb", &s.MinFreeMB, given.MinFreeMB)
		overlay(cmd, "spares", &s.NoSpares, !spares)
		if err == nil && cmd.Flags().Changed("folder") {
			if s.Folder = given.Folder; s.Folder != "" && !strings.HasPrefix(s.Folder, "~") {
				s.Folder, err = filepath.Abs(s.Folder)
			}
		}
		if err == nil {
			s, err = client.SetDiskSettings(ctx, s)
		}
		if err != nil {
			return err
		}
		return c.print(s, func() {
			say(c.stdout, "New worktrees go in %s. Tasks wait while less than %d MB is free there.", s.Folder, s.MinFreeMB)
		})
	})
	cmd.Flags().StringVar(&given.Folder, "folder", "", "the folder for worktrees; empty for the default")
	cmd.Flags().IntVar(&given.MinFreeMB, "min-free-mb", 0, "hold the queue while less than this is free there; 0 never does")
	cmd.Flags().BoolVar(&spares, "spares", true, "keep a checkout ready for each active project; --spares=false deletes them")
	return c.jsonFlag(cmd)
}
