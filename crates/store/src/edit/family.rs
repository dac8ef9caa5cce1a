//! The properties that a merge or an undo must not part.

/// The first of the properties that say one thing with this one, whatever the object's type.
pub fn family(property: &str) -> &str {
    const FAMILIES: [&[&str]; 6] = [
        &["x", "y", "z"],
        &["rotation.x", "rotation.y", "rotation.z", "rotation.w"],
        &["scale.x", "scale.y", "scale.z"],
        &["kind", "orientation", "appearance"],
        &["mask", "mask_inverted"],
        &["from", "to"],
    ];
    FAMILIES.into_iter().find(|family| family.contains(&property)).map_or(property, |family| family[0])
}
