// Cross-fades two finished pictures in linear light.

@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(0) var<uniform> share: vec4f;
@group(0) @binding(5) var leaving: texture_2d<f32>;
@group(0) @binding(7) var arriving: texture_2d<f32>;

// Just after a resize the two may differ in size.
fn light_of(source: texture_2d<f32>, pixel: vec2u) -> vec3f {
    return decode_srgb(textureLoad(source, pixel * textureDimensions(source) / textureDimensions(picture), 0).rgb);
}

@compute @workgroup_size(16, 8)
fn cross_fade(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(picture)) { return; }
    // Both pictures are dithered already, and their noise survives the mixing.
    let light = mix(light_of(leaving, id.xy), light_of(arriving, id.xy), share.x);
    textureStore(picture, id.xy, vec4(encode_srgb(light), 1.0));
}
