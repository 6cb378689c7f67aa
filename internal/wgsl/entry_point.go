package wgsl

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// checkSource rejects what no kind of user shader may contain.
func (c *tokenStream) checkSource() error {
	if err := cmp.Or(c.checkCharacters(), c.checkNestingDepth(), c.checkBrackets()); err != nil {
		return err
	}
	if i := c.findSequence(0, "@", "group"); i >= 0 {
		return fmt.Errorf("%v: the engine declares the bindings and params; list this one in the header, and remove its @group line", c.tokens[i].line)
	}
	return nil
}

// extractEntryPoint converts the @compute function to an ordinary one, and builds its argument list.
func (a *Analysis) extractEntryPoint(c *tokenStream, name string, builtins map[string]string) error {
	if err := c.checkSource(); err != nil {
		return err
	}
	first := c.findSequence(0, "@", "compute")
	if first < 0 {
		return fmt.Errorf("%s: there is no entry point; mark one function with @compute @workgroup_size(64)", name)
	}
	if second := c.findSequence(first+1, "@", "compute"); second >= 0 {
		return fmt.Errorf("%v: a second @compute function; a file has one, and sim.shader takes a list of files", c.tokens[second].line)
	}
	a.EntryLine = c.tokens[first].line
	if size := c.findSequence(0, "@", "workgroup_size"); size >= 0 {
		first = min(first, size)
	}
	attributes, fn := c.parseAttributes(first)
	sizes := attributes["workgroup_size"]
	if c.getToken(fn) != "fn" || c.getToken(fn+2) != "(" || len(sizes) == 0 {
		return fmt.Errorf("%v: expected @compute @workgroup_size(N) fn name(...)", a.EntryLine)
	}
	c.eraseTokens(first, fn)
	a.EntryName, a.UsesWorkgroup = c.getToken(fn+1), c.usesWorkgroupSync()
	var err error
	if a.EntryArguments, err = a.buildArguments(c, builtins, fn+2, true); err != nil {
		return err
	}
	return cmp.Or(a.parseWorkgroupSize(c, sizes), c.checkInlinedSize(a.EntryName))
}

// collectiveFunction matches WGSL's barrier, subgroup and quad functions, but not user names such as hitBarrier.
var collectiveFunction = regexp.MustCompile(`^((workgroup|storage|texture|subgroup)Barrier|quad(Broadcast|Swap.+)|` +
	`subgroup(Add|All|And|Any|Ballot|Broadcast|Elect|Exclusive|Inclusive|Max|Min|Mul|Or|Shuffle|Xor).*)$`)

// usesWorkgroupSync reports whether the shader has workgroup memory, a barrier or a subgroup operation.
func (c *tokenStream) usesWorkgroupSync() bool {
	for i, t := range c.tokens {
		if (t.text == "workgroup" && c.getToken(i-2) == "var") || (c.getToken(i+1) == "(" && collectiveFunction.MatchString(t.text)) {
			return true
		}
	}
	return false
}

// buildArguments returns the arguments for the parameters or struct members after the bracket at index open.
func (a *Analysis) buildArguments(c *tokenStream, builtins map[string]string, open int, allowStruct bool) (string, error) {
	var values []string
	items, _ := c.parseList(open)
	for _, item := range items {
		attributes, name := c.parseAttributes(item.from)
		switch builtin, structIndex := attributes["builtin"], c.findSequence(0, "struct", c.getToken(name+2), "{"); {
		case len(builtin) == 1 && builtins[c.getToken(builtin[0].from)] != "":
			a.UsesWorkgroup = a.UsesWorkgroup || c.getToken(builtin[0].from) != "global_invocation_id"
			values = append(values, builtins[c.getToken(builtin[0].from)])
			c.eraseTokens(item.from, name)
		case builtin == nil && structIndex >= 0 && allowStruct:
			members, err := a.buildArguments(c, builtins, structIndex+2, false)
			if err != nil {
				return "", err
			}
			values = append(values, c.getToken(name+2)+"("+members+")")
		default:
			return "", fmt.Errorf("%v: %q needs a @builtin: global_invocation_id, local_invocation_id, local_invocation_index, workgroup_id or num_workgroups",
				c.tokens[item.from].line, c.getToken(name))
		}
	}
	return strings.Join(values, ", "), nil
}

func (a *Analysis) parseWorkgroupSize(c *tokenStream, sizes []span) error {
	for _, extra := range sizes[1:] {
		if size, _ := c.evaluateConstant(extra, new(int)); size != 1 {
			return fmt.Errorf("%v: the workgroup must be one-dimensional, as in @workgroup_size(64): a point's index is global_invocation_id.x", a.EntryLine)
		}
	}
	size, known := c.evaluateConstant(sizes[0], new(int))
	if (known && size < 1) || (!known && a.UsesWorkgroup) {
		return fmt.Errorf("%v: the workgroup size is %s, expected a positive integer, or constants joined by + - * / or <<", a.EntryLine, c.getText(sizes[0]))
	}
	a.WorkgroupSize = size
	return nil
}
