//! Turns a figure's SVG into PNG or PDF.

use std::sync::{Arc, LazyLock};

use krilla::configure::{ConfigurationBuilder, PdfVersion};
use krilla::geom::Size;
use krilla::page::PageSettings;
use krilla::{Document, SerializeSettings};
use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::{tiny_skia, usvg};

/// An SVG file's pixels are this many to the inch.
const SVG_DPI: f32 = 96.0;
const POINTS_PER_INCH: f32 = 72.0;
/// A slide becomes 1,920 pixels wide. Anything narrower is meant for print.
const SLIDE_DPI: f32 = 144.0;
const PRINT_DPI: f32 = 300.0;

static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = usvg::fontdb::Database::new();
    for data in [dejavu::sans::regular(), dejavu::sans::bold()] {
        fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(data)));
    }
    Arc::new(fonts)
});

fn failed(cause: impl std::fmt::Display) -> String {
    format!("cannot draw a plot: {cause}")
}

fn parse(svg: &str) -> Result<usvg::Tree, String> {
    usvg::Tree::from_str(svg, &usvg::Options { fontdb: Arc::clone(&FONTS), ..usvg::Options::default() }).map_err(failed)
}

pub fn png(svg: &str) -> Result<Vec<u8>, String> {
    let tree = parse(svg)?;
    let scale = if tree.size().width() > 10.0 * SVG_DPI { SLIDE_DPI } else { PRINT_DPI } / SVG_DPI;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|length| (length * scale).round() as u32);
    let mut pixels = tiny_skia::Pixmap::new(width, height).ok_or_else(|| failed("it has no area"))?;
    pixels.fill(tiny_skia::Color::WHITE);
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(failed)
}

/// The text stays text, with its font embedded.
pub fn pdf(svg: &str) -> Result<Vec<u8>, String> {
    let tree = parse(svg)?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|pixels| pixels * POINTS_PER_INCH / SVG_DPI);
    let size = Size::from_wh(width, height).ok_or_else(|| failed("it has no area"))?;
    // pdfLaTeX warns of any later version.
    let configuration = ConfigurationBuilder::new().with_version(PdfVersion::Pdf15).finish();
    let configuration = configuration.map_err(|cause| failed(format!("{cause:?}")))?;
    let mut document = Document::new_with(SerializeSettings { configuration, ..SerializeSettings::default() });
    let mut page = document.start_page_with(PageSettings::new(size));
    page.surface().draw_svg(&tree, size, SvgSettings::default()).ok_or_else(|| failed("it does not convert to PDF"))?;
    page.finish();
    document.finish().map_err(|cause| failed(format!("{cause:?}")))
}
