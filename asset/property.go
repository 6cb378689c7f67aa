package asset

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/rig"
)

// A Property is a field of a node, material, light or camera that clips animate, for each entity on its own.
type Property struct {
	Owner PropertyOwner
	// Index is that of the node, light or camera. A material is given as Material, and [NewModel] sets its Index.
	Index    int
	Material *Material
	// Field is a node's "Hidden", which is true from 0.5; a number or vector, such as "BaseColor"; or a map's transform,
	// such as "NormalMap.Transform", whose five values are the arguments of [ComposeUVTransform].
	Field string
	// Rest contains the values without any clip. The default is the field's, or the identity for a transform.
	// If there is one more than a number or vector has, it multiplies the others.
	Rest []float32
}

// PropertyOwner is the kind of object that has a [Property].
type PropertyOwner uint8

// The owners of properties.
const (
	NodeProperty PropertyOwner = iota
	MaterialProperty
	LightProperty
	CameraProperty
)

// A PropertyTrack contains the keyframes of consecutive values of a [Property]. Its other fields are as in [Track].
type PropertyTrack struct {
	// Property is an index in the model's Properties, and FirstValue one in the property's Rest.
	Property, FirstValue int
	Interpolation        Interpolation
	Times, Values        []float32
}

// ComposeUVTransform returns a TextureBinding.Transform that scales, rotates anticlockwise by rotation radians, and then offsets.
func ComposeUVTransform(offset mgl32.Vec2, rotation float32, scale mgl32.Vec2) mgl32.Mat3 {
	return rig.ComposeUVTransform([...]float32{offset[0], offset[1], rotation, scale[0], scale[1]})
}

// addProperties builds the table of the properties and the hidden nodes, if there are any, and validates the tracks.
func (b *builder) addProperties(source *Source) error {
	hidesNodes := slices.ContainsFunc(b.Skeleton.Nodes, func(node Node) bool { return node.Hidden }) ||
		slices.ContainsFunc(source.Properties, func(p Property) bool { return p.Owner == NodeProperty })
	if b.Properties = slices.Clone(source.Properties); hidesNodes || len(b.Properties) > 0 {
		if err := b.buildPropertyTable(hidesNodes); err != nil {
			return err
		}
	}
	for i, clip := range b.clips {
		for k := range clip.PropertyTracks {
			track := &clip.PropertyTracks[k]
			if err := track.validate(b.Properties); err != nil {
				return fmt.Errorf("clip %d %q: property track %d: %w", i, clip.Name, k, err)
			}
			clip.Duration = max(clip.Duration, track.Times[len(track.Times)-1])
		}
	}
	return nil
}

func (b *builder) buildPropertyTable(hidesNodes bool) error {
	table := &rig.PropertyTable{FirstValues: make([]int, len(b.Properties))}
	for i := 0; hidesNodes && i < len(b.Skeleton.Nodes); i++ {
		if table.Parents, table.Rest = append(table.Parents, b.Skeleton.Nodes[i].Parent), append(table.Rest, 0); b.Skeleton.Nodes[i].Hidden {
			table.Rest[i] = 1
		}
	}
	for _, p := range b.Properties {
		if p.Owner == MaterialProperty && p.Material != nil {
			b.addMaterial(p.Material) // No drawn primitive may have it.
		}
	}
	table.Materials, table.Lights, table.Cameras = make([]rig.Bindings, len(b.Materials)), make([]rig.Bindings, len(b.Lights)), make([]rig.Bindings, len(b.Cameras))
	for i := range b.Properties {
		var err error
		if table.FirstValues[i], err = b.bindProperty(table, &b.Properties[i]); err != nil {
			return fmt.Errorf("property %d %q: %w", i, b.Properties[i].Field, err)
		}
	}
	for i := range b.Properties {
		// Sharing the memory lets a loader convert units after the model is built.
		p := &b.Properties[i]
		p.Rest = slices.Clip(table.Rest[table.FirstValues[i]:][:len(p.Rest)])
	}
	table.HiddenAtRest = slices.Clone(table.Rest[:len(table.Parents)])
	table.InheritHidden(table.HiddenAtRest)
	b.Rig.Properties = table
	return nil
}

// bindProperty completes p, adds it to table, and returns the offset of its values.
func (b *builder) bindProperty(table *rig.PropertyTable, p *Property) (firstValue int, err error) {
	if p.Owner > CameraProperty || p.Owner == MaterialProperty && p.Material == nil {
		return 0, fmt.Errorf("Property.Owner is %d, expected NodeProperty, LightProperty, CameraProperty, or MaterialProperty with a Material", p.Owner)
	}
	if p.Owner == MaterialProperty {
		p.Index = b.materials[p.Material]
	}
	if count := [...]int{len(b.nodeRemap), len(b.Materials), len(b.Lights), len(b.Cameras)}[p.Owner]; p.Index < 0 || p.Index >= count {
		return 0, fmt.Errorf("Property.Index is %d, expected an index in [0, %d)", p.Index, count)
	}
	var object any
	var bindings *rig.Bindings
	switch p.Owner {
	case NodeProperty:
		if p.Field != "Hidden" {
			return 0, errors.New(`expected "Hidden", which is the only property of a node`)
		}
		p.Index, p.Rest = b.nodeRemap[p.Index], make([]float32, 1)
		return p.Index, nil
	case MaterialProperty:
		object, bindings = p.Material, &table.Materials[p.Index]
	case LightProperty:
		object, bindings = &b.Lights[p.Index], &table.Lights[p.Index]
	case CameraProperty:
		object, bindings = &b.Cameras[p.Index], &table.Cameras[p.Index]
	}
	binding, rest, err := findField(reflect.ValueOf(object).Elem(), p.Field)
	if err != nil {
		return 0, err
	}
	switch {
	case p.Rest == nil:
		p.Rest = rest
	case len(p.Rest) == len(rest)+1 && binding.Kind == rig.BindFloats:
		binding.Kind = rig.BindScaledFloats
	case len(p.Rest) != len(rest):
		return 0, fmt.Errorf("len(Rest) is %d, expected %d", len(p.Rest), len(rest))
	}
	binding.First, binding.Count = len(table.Rest), len(p.Rest)
	*bindings, table.Rest = append(*bindings, binding), append(table.Rest, p.Rest...)
	return binding.First, nil
}

// findField returns the offset, kind and default values of the field of object that has a dotted path.
func findField(object reflect.Value, path string) (binding rig.Binding, rest []float32, err error) {
	for name := range strings.SplitSeq(path, ".") {
		field, found := reflect.StructField{}, false
		if object.Kind() == reflect.Struct {
			field, found = object.Type().FieldByName(name)
		}
		if !found || !field.IsExported() {
			return binding, nil, fmt.Errorf("%s has no field %q", object.Type(), name)
		}
		binding.Offset, object = binding.Offset+field.Offset, object.FieldByIndex(field.Index)
	}
	switch value := object.Interface().(type) {
	case float32:
		return binding, []float32{value}, nil
	case mgl32.Vec3:
		return binding, value[:], nil
	case mgl32.Vec4:
		return binding, value[:], nil
	case mgl32.Mat3:
		binding.Kind = rig.BindUVTransform
		return binding, []float32{0, 0, 0, 1, 1}, nil
	}
	return binding, nil, fmt.Errorf("the field's type is %s, expected a float32, a vector or a transform", object.Type())
}

func (t *PropertyTrack) validate(properties []Property) error {
	if t.Property < 0 || t.Property >= len(properties) {
		return fmt.Errorf("PropertyTrack.Property is %d, expected an index in [0, %d)", t.Property, len(properties))
	}
	keys := Track{Interpolation: t.Interpolation, Times: t.Times, Values: t.Values}
	width := max(len(t.Values)/max(keys.countKeyValues(), 1), 1)
	if count := len(properties[t.Property].Rest); t.FirstValue < 0 || t.FirstValue > count-width {
		return fmt.Errorf("FirstValue is %d and a key has %d values, expected a range within the property's %d", t.FirstValue, width, count)
	}
	return keys.validateKeys(width)
}
