package turns

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"
)

// AutopilotFlag gives cmd the flag --autopilot. With no flag or an empty value, the choice is nil and so the project's.
func AutopilotFlag(cmd *cobra.Command, choice **bool) {
	usage := "have Drover see the work through by itself: repair failed checks and rehearse the merge; =false does not (the project's setting)"
	cmd.Flags().BoolFunc("autopilot", usage, func(text string) error {
		if text == "" {
			*choice = nil
			return nil
		}
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("give --autopilot or --autopilot=false")
		}
		*choice = &on
		return nil
	})
}
