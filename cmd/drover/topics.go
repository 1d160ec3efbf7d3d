package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// topics sorts the commands for --help.
var topics = []struct{ title, commands string }{
	{"Tasks:", "run plan continue send message wait stop list show log demo terminal session open"},
	{"Review:", "diff review viewed comment revert checkpoints rewind undo checks evidence opinion verify"},
	{"When an agent asks:", "answer allow deny permissions"},
	{"Landing:", "merge unmerge update resolve merge-queue push pr discard restore"},
	{"Work that runs unattended:", "queue convoy group schedule template issue autostart"},
	{"Projects and agents:", "project env service agents modes account mcp usage editor disk"},
}

func groupByTopic(root *cobra.Command) {
	for _, topic := range topics {
		root.AddGroup(&cobra.Group{ID: topic.title, Title: topic.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(topic.commands), cmd.Name()) {
				cmd.GroupID = topic.title
			}
		}
	}
}
