package cli

import "github.com/spf13/cobra"

// The topics under which --help lists the commands. A command names its topic in its GroupID.
const (
	TopicTasks      = "Tasks:"
	TopicReview     = "Review:"
	TopicAsking     = "When an agent asks:"
	TopicLanding    = "Landing:"
	TopicUnattended = "Work that runs unattended:"
	TopicSetup      = "Projects and agents:"
)

func addTopics(root *cobra.Command) {
	for _, topic := range []string{TopicTasks, TopicReview, TopicAsking, TopicLanding, TopicUnattended, TopicSetup} {
		root.AddGroup(&cobra.Group{ID: topic, Title: topic})
	}
}

// InTopic puts commands under a topic, and returns them.
func InTopic(topic string, commands ...*cobra.Command) []*cobra.Command {
	for _, cmd := range commands {
		cmd.GroupID = topic
	}
	return commands
}
