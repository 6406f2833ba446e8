// Draws one Quad of a Scene. `crates/raster/src/cpu.rs` and `crates/core/src/model/posed.rs` do the
// same arithmetic; change them together.

struct Quad {
    // Origin and size of the part of the window that it may cover, in pixels.
    bounds: vec4<f32>,
    // Origin and size of the stored texels inside the sprite. The rest of the sprite is clear.
    content: vec4<f32>,
    sprite_size: vec2<f32>,
    window_size: vec2<f32>,
    // The steps through the sprite for one pixel to the right, and for one pixel down.
    right: vec2<f32>,
    down: vec2<f32>,
    // Where in the sprite the window's top left corner is.
    origin: vec2<f32>,
    sharpness: vec2<f32>,
    // The least alpha that is drawn opaque.
    opaque_from: f32,
    // With a transform the sprite's edges fade out. Without one they reach the edges of `bounds`.
    has_transform: f32,
    padding: vec2<f32>,
}

@group(0) @binding(0) var<uniform> quad: Quad;
@group(0) @binding(1) var texels: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) in_sprite: vec2<f32>,
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> Corner {
    let unit = vec2(f32(index & 1u), f32(index >> 1u));
    let pixel = quad.bounds.xy + unit * quad.bounds.zw;
    let in_window = pixel / quad.window_size;
    let position = vec4(in_window.x * 2.0 - 1.0, 1.0 - in_window.y * 2.0, 0.0, 1.0);
    return Corner(position, quad.origin + pixel.x * quad.right + pixel.y * quad.down);
}

fn texel(at: vec2<f32>) -> vec4<f32> {
    let clamped = clamp(at, vec2(0.0), quad.sprite_size - 1.0);
    let stored = select(clamped, at, quad.has_transform > 0.0) - quad.content.xy;
    if any(stored < vec2(0.0)) || any(stored >= quad.content.zw) {
        return vec4(0.0);
    }
    return textureLoad(texels, vec2<i32>(stored), 0);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
    let centre = corner.in_sprite - 0.5;
    let first = floor(centre);
    let weight = saturate((centre - first - 0.5) * quad.sharpness + 0.5);
    let above = mix(texel(first), texel(first + vec2(1.0, 0.0)), weight.x);
    let below = mix(texel(first + vec2(0.0, 1.0)), texel(first + vec2(1.0, 1.0)), weight.x);
    let colour = mix(above, below, weight.y);
    if colour.a >= quad.opaque_from {
        return vec4(colour.rgb / colour.a, 1.0);
    }
    return colour;
}
