package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/sinew/sinew/systems/procgen"
)

type nodesCmd struct {
	Query []string `arg:"" optional:"" help:"An op's id, to describe it, or words to search for."`
	Pack  string   `help:"Search only this pack, such as shader."`
}

func (c *nodesCmd) Run() error {
	query := strings.Join(c.Query, " ")
	found, err := procgen.SearchNodes(query, c.Pack)
	if err != nil {
		return err
	}
	exact, unknown := procgen.DescribeNode(query)
	switch {
	case unknown == nil:
		found = []procgen.NodeInfo{exact}
	case len(found) == 0 && strings.Contains(query, "."):
		return unknown
	case len(found) == 0:
		return fmt.Errorf("no op matches %q; \"sinew nodes\" lists them all", query)
	}
	var text strings.Builder
	for _, op := range found {
		if len(found) > 1 {
			summary, _, _ := strings.Cut(op.Summary, ". ")
			fmt.Fprintf(&text, "%s\t%s\n", op.ID, strings.TrimSuffix(summary, "."))
			continue
		}
		fmt.Fprintf(&text, "%s (pack %s, yields a %s)\n%s\n\n  input\ttype\tdefault\tmeaning\n", op.ID, op.Pack, op.Output, op.Summary)
		for _, input := range op.Inputs {
			fmt.Fprintf(&text, "  %s\t%s\t%s\t%s\n", input.Name, input.FormatType(), input.FormatDefault(), input.Doc)
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := table.Write([]byte(text.String())); err != nil {
		return err
	}
	return table.Flush()
}
