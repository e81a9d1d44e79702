package cli_test

import (
	"strings"
	"testing"
)

func TestDemoServiceIsHiddenAndPlaysNoStory(t *testing.T) {
	t.Parallel()
	if help := run(t, nil, "demo", "--help").exits(0, "Usage: guard demo [flags]"); strings.Contains(help.stdout, "demo service") {
		t.Errorf("the help shows the subcommand:\n%s", help.stdout)
	}
	run(t, nil, "demo", "service").exits(2, "<name>")
	run(t, nil, "demo", "service", "bakery").exits(2, "payment")
	if child := run(t, nil, "demo", "service", "payment").exits(1, "read the options"); strings.Contains(child.stdout, "Starting") {
		t.Errorf("a story began:\n%s", child.stdout)
	}
}

func TestNoVariableTurnsServeIntoADemoService(t *testing.T) {
	t.Setenv("GUARD_SHOP_SERVICE", "payment")
	run(t, variables{"GUARD_SHOP_SERVICE": "payment"}, "serve", "--config=absent.yaml").exits(1, "absent.yaml")
}
