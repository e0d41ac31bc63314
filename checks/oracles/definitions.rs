//! The definitions that syn sees in the files named on standard input.

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{ForeignItem, Ident, ImplItem, Item, TraitItem, Type};

struct Reporter {
    path: String,
    in_body: bool,
}

impl Reporter {
    fn report(&self, name: Option<&Ident>, node: &impl Spanned) {
        if let Some(name) = name {
            println!(
                "{}\t{name}\t{}\t{}",
                self.path,
                name.span().start().line,
                node.span().end().line
            );
        }
    }
}

fn type_name(of: &Type) -> Option<&Ident> {
    match of {
        Type::Path(path) => path.path.segments.last().map(|segment| &segment.ident),
        Type::Reference(reference) => type_name(&reference.elem),
        _ => None,
    }
}

impl<'a> Visit<'a> for Reporter {
    fn visit_item(&mut self, item: &'a Item) {
        let name = match item {
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Union(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Mod(item) => Some(&item.ident),
            Item::Macro(item) => item.ident.as_ref(),
            Item::Impl(item) => type_name(&item.self_ty),
            Item::Type(item) if !self.in_body => Some(&item.ident),
            Item::Const(item) if !self.in_body => Some(&item.ident),
            Item::Static(item) if !self.in_body => Some(&item.ident),
            _ => None,
        };
        self.report(name, item);
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &'a ImplItem) {
        match item {
            ImplItem::Fn(function) => self.report(Some(&function.sig.ident), item),
            ImplItem::Type(alias) if !self.in_body => self.report(Some(&alias.ident), item),
            ImplItem::Const(constant) if !self.in_body => self.report(Some(&constant.ident), item),
            _ => {}
        }
        visit::visit_impl_item(self, item);
    }

    fn visit_trait_item(&mut self, item: &'a TraitItem) {
        match item {
            TraitItem::Fn(function) => self.report(Some(&function.sig.ident), item),
            TraitItem::Type(alias) if !self.in_body => self.report(Some(&alias.ident), item),
            TraitItem::Const(constant) if !self.in_body => self.report(Some(&constant.ident), item),
            _ => {}
        }
        visit::visit_trait_item(self, item);
    }

    fn visit_foreign_item(&mut self, item: &'a ForeignItem) {
        if let ForeignItem::Fn(function) = item {
            self.report(Some(&function.sig.ident), item);
        }
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        let outer = std::mem::replace(&mut self.in_body, true);
        visit::visit_block(self, block);
        self.in_body = outer;
    }

    /// The items that a macro such as `cfg_unix! { … }` wraps count too.
    fn visit_macro(&mut self, call: &'a syn::Macro) {
        if let (false, Ok(file)) = (self.in_body, call.parse_body::<syn::File>()) {
            self.visit_file(&file);
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::io::stdin().lines() {
        let path = path?;
        let file = syn::parse_file(&std::fs::read_to_string(&path)?)?;
        Reporter {
            path,
            in_body: false,
        }
        .visit_file(&file);
    }
    Ok(())
}
