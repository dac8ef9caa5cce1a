//! With `probe` in the page's query, `window.tilecraftProbe` says where each control and node is. A script
//! that drives the editor has nothing else to go by, as all of it is one canvas.

use super::js;
use crate::app::App;
use eframe::egui::{Context, FullOutput, Ui};
use js_sys::Array;

pub(super) struct Probe(App);

impl Probe {
    pub(super) fn new(app: App, context: &Context) -> Self {
        context.enable_accesskit();
        Self(app)
    }
}

impl eframe::App for Probe {
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.0.tick(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        let control = |label: &str, x: f64, y: f64| Array::of3(&label.into(), &x.into(), &y.into());
        let controls = output.platform_output.accesskit_update.as_ref().map(|tree| {
            let named = tree
                .nodes
                .iter()
                .filter_map(|(_, node)| Some((node.label().or(node.value())?, node.bounds()?)));
            let widgets =
                named.map(|(label, at)| control(label, at.x0.midpoint(at.x1), at.y0.midpoint(at.y1)));
            let nodes = self.0.nodes_on_screen().into_iter();
            widgets
                .chain(nodes.map(|(at, pos)| control(&format!("node {at}"), pos.x.into(), pos.y.into())))
                .collect()
        });
        js::publish(controls, self.0.is_busy());
    }
}
