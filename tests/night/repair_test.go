//go:build desktop && linux

package night

import (
	"fmt"
	"regexp"
	"strings"
)

// reply is what an agent does in one turn: a shell script for its worktree, and then its last words.
type reply struct{ script, words string }

var (
	strayLog    = regexp.MustCompile(`(src/\w+\.js):(\d+): console\.log is not allowed`)
	notImported = regexp.MustCompile(`(src/\w+\.js):\d+: (\w+) is not defined`)
	renamed     = regexp.MustCompile(`(src/\w+\.js):\d+: (\w+) is not a function`)
	conflict    = regexp.MustCompile(`(?i)\bconflict`)
	fileName    = regexp.MustCompile(`[\w/]+\.(?:md|js)\b`)
)

// followRename takes a file and a name that it imports in vain. It uses what that module exports now.
const followRename = `module=$(sed -n "s/.*{ %[2]s } = require('\(.*\)').*/\1/p" %[1]s)
new=$(sed -n 's/^exports\.\(\w*\) .*/\1/p' "src/$module.js")
sed -i "s/\b%[2]s\b/$new/g" %[1]s`

// keepBothSides takes the names of files, of which some may not exist.
const keepBothSides = `for file in $(grep -ls '^<<<<<<<' %s); do sed -i '/^[<=>]\{7\}/d' "$file"; done`

// repair answers a prompt of the autopilot's. It does not know which job it is for,
// so it succeeds only if the prompt and the worktree show what is wrong.
func repair(prompt string) reply {
	if found := strayLog.FindStringSubmatch(prompt); found != nil {
		return reply{fmt.Sprintf("sed -i %sd %s", found[2], found[1]), "I took out a stray console.log."}
	}
	if found := notImported.FindStringSubmatch(prompt); found != nil {
		return reply{fmt.Sprintf(`sed -i "1i const %[2]s = require('node:%[2]s');\n" %[1]s`, found[1], found[2]), "I added the missing import."}
	}
	if found := renamed.FindStringSubmatch(prompt); found != nil {
		return reply{fmt.Sprintf(followRename, found[1], found[2]), found[2] + " was renamed by another task, so I used its new name."}
	}
	if files := fileName.FindAllString(prompt, -1); files != nil && conflict.MatchString(prompt) {
		return reply{fmt.Sprintf(keepBothSides, strings.Join(files, " ")), "I kept the lines of both sides."}
	}
	return reply{"true", "I could not find out why this fails."}
}
