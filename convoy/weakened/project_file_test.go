package weakened

import "testing"

func TestASettingsFileThatChecksLessIsFlagged(t *testing.T) {
	const file = ".drover.toml"
	p := project{t, "", tree{file: "checks = ['make test', 'make lint']\n"}}
	for _, weaker := range []string{gone, "", "checks = []\n", "checks = 'make test'\n", "check = ['make test', 'make lint']\n", link + "other"} {
		p.after(tree{file: weaker}, file)
	}
	p.after(tree{file + moved + "old.toml": p.files[file]}, "old.toml")
	p.after(tree{file: "agent = 'codex'\r\nchecks = ['make lint', 'make vet', 'make test']\r\n"}, harmless)

	none := project{t, "", tree{}}
	none.after(tree{file: "checks = 'make test'\n"}, harmless)
	none.after(tree{file: "checks = [\n"}, file)
}
