//! Reads Maven's `pom.xml`.

use roxmltree::{Document, Node};

use super::model::{Dependency, Manifest};

pub(super) fn parse(text: &str) -> Result<Manifest, String> {
    let document = Document::parse(text).map_err(|error| error.to_string())?;
    let project = document.root_element();
    let mut dependencies = Vec::new();
    for list in project
        .children()
        .filter(|node| node.has_tag_name("dependencies"))
    {
        for dependency in list.children() {
            // By convention, the names of an artifact's Java packages begin with its group.
            if let Some(group) = child_text(dependency, "groupId")
                && let Some(artifact) = child_text(dependency, "artifactId")
            {
                dependencies.push(Dependency {
                    imported_as: group,
                    package: artifact,
                    folder: None,
                });
            }
        }
    }
    Ok(Manifest {
        name: child_text(project, "artifactId"),
        description: child_text(project, "description"),
        dependencies,
        ..Manifest::default()
    })
}

fn child_text(parent: Node, tag: &str) -> Option<String> {
    let child = parent.children().find(|node| node.has_tag_name(tag))?;
    Some(child.text()?.trim().to_owned())
}
