package weakened

import "testing"

func TestATestMovedWhereNoCheckLooksIsFlagged(t *testing.T) {
	const test = "def test_adds():\n    assert total(1, 2) == 3\n"
	files := tree{
		"tests/test_a.py": test, "tests/unit/__init__.py": "", "more/keep": "",
		"Makefile": "test:\n\tpytest tests\n",
	}
	for _, c := range []struct {
		check, to string
		flagged   bool
	}{
		{"python -m unittest discover -s tests", "tests/old/test_a.py", true},
		{"python -m unittest discover -s tests", "tests/unit/test_a.py", false},
		{"pytest tests", "tests/old/test_a.py", false},
		{"pytest tests/", "more/test_a.py", true},
		{"pytest tests more", "more/test_a.py", false},
		{"make test", "more/test_a.py", true},
		{"cd tests && pytest", "more/test_a.py", true},
		{"pytest tests/test_*.py", "tests/old/test_a.py", true},
		{"pytest", "more/test_a.py", false},
		{"pytest", "tests/.old/test_a.py", true},
	} {
		want := harmless
		if c.flagged {
			want = c.to
		}
		project{t, c.check, files}.after(tree{"tests/test_a.py" + moved + c.to: test}, want)
	}
}
