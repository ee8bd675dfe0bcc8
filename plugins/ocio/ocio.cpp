/* OpenColorIO, behind the C interface of color/ocio_plugin.h. */
#include "color/ocio_plugin.h"

#include <OpenColorIO/OpenColorIO.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace OCIO = OCIO_NAMESPACE;

struct PailOcioProcessor {
    OCIO::ConstCPUProcessorRcPtr cpu;
};

namespace
{

using Names = std::vector<const char *>;

struct Config {
    OCIO::ConstConfigRcPtr ocio;
    std::map<std::string, PailOcioProcessor> processors; /* by their cache ID */
};

/* Gives `use` the config, or sets the error to what either throws. */
template <typename Use> auto with_config(const char *path, GError **error, Use use)
{
    static std::mutex lock;
    static auto &configs = *new std::map<std::string, Config>;
    std::lock_guard<std::mutex> locker(lock);
    Config &config = configs[path];
    try {
        OCIO::SetLoggingLevel(OCIO::LOGGING_LEVEL_NONE);
        if (!config.ocio)
            config.ocio = OCIO::Config::CreateFromFile(path);
        return use(config);
    } catch (const std::exception &exception) {
        std::string cause = exception.what();
        std::replace(cause.begin(), cause.end(), '\n', ' ');
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    config.ocio ? "in the OpenColorIO config %s, %s"
                                : "cannot read the OpenColorIO config %s: %s",
                    path, cause.c_str());
        return decltype(use(config)){};
    }
}

template <typename NameAt> Names list(int count, NameAt name_at)
{
    Names names;
    names.reserve(count);
    for (int i = 0; i < count; i++)
        names.push_back(g_intern_string(name_at(i)));
    return names;
}

Names displays(const OCIO::Config &config)
{
    return list(config.getNumDisplays(), [&](int i) { return config.getDisplay(i); });
}

Names views(const OCIO::Config &config, const char *display)
{
    return list(config.getNumViews(display), [&](int i) { return config.getView(display, i); });
}

/* The config's spelling of `name`. */
const char *choose(const std::string &kind, const char *name, const Names &names)
{
    std::string choices;
    for (const char *known : names) {
        if (g_ascii_strcasecmp(known, name) == 0)
            return known;
        choices += std::string(choices.empty() ? "\"" : ", \"") + known + '"';
    }
    throw std::runtime_error("there is no " + kind + " \"" + name + "\"; " +
                             (choices.empty() ? "it has none" : "the choices are " + choices));
}

/* An ACES config works in wider primaries than Pail, so its role is the last resort. */
const char *linear_space(const OCIO::Config &config)
{
    for (const char *name : {"lin_rec709", "Linear Rec.709", "Linear Rec.709 (sRGB)", "Linear BT.709",
                             "lin_srgb", "Utility - Linear - sRGB"})
        if (config.getColorSpace(name))
            return name;
    return OCIO::ROLE_SCENE_LINEAR;
}

/* OpenColorIO 2.1 overflows its stack on a colour space that is defined by way of itself. */
class CycleCheck
{
  public:
    explicit CycleCheck(const OCIO::Config &ocio) : config(ocio)
    {
    }

    void visit_space(const char *name)
    {
        OCIO::ConstColorSpaceRcPtr space = config.getColorSpace(name);
        if (space && enter(std::string("the colour space \"") + space->getName() + '"')) {
            visit(space->getTransform(OCIO::COLORSPACE_DIR_TO_REFERENCE));
            visit(space->getTransform(OCIO::COLORSPACE_DIR_FROM_REFERENCE));
            open.pop_back();
        }
    }

    /* A list such as "+warm, grain". */
    void visit_looks(const char *names)
    {
        g_auto(GStrv) list = g_strsplit_set(names, ",:|", -1);
        for (char **name = list; *name; name++) {
            OCIO::ConstLookRcPtr look = config.getLook(g_strchomp(*name + strspn(*name, " +-")));
            if (look && enter(std::string("the look \"") + look->getName() + '"')) {
                visit_space(look->getProcessSpace());
                visit(look->getTransform());
                visit(look->getInverseTransform());
                open.pop_back();
            }
        }
    }

    void visit_view(const char *display, const char *view)
    {
        const char *space = config.getDisplayViewColorSpaceName(display, view);
        visit_space(strcmp(space, OCIO::OCIO_VIEW_USE_DISPLAY_NAME) == 0 ? display : space);
        visit_looks(config.getDisplayViewLooks(display, view));
    }

  private:
    const OCIO::Config &config;
    std::vector<std::string> open;
    std::set<std::string> seen;

    bool enter(const std::string &what)
    {
        if (std::find(open.begin(), open.end(), what) != open.end())
            throw std::runtime_error(what + " is defined in terms of itself");
        if (!seen.insert(what).second)
            return false;
        open.push_back(what);
        return true;
    }

    void visit(const OCIO::ConstTransformRcPtr &transform)
    {
        if (auto group = OCIO::DynamicPtrCast<const OCIO::GroupTransform>(transform)) {
            for (int i = 0; i < group->getNumTransforms(); i++)
                visit(group->getTransform(i));
        } else if (auto between = OCIO::DynamicPtrCast<const OCIO::ColorSpaceTransform>(transform)) {
            visit_space(between->getSrc());
            visit_space(between->getDst());
        } else if (auto look = OCIO::DynamicPtrCast<const OCIO::LookTransform>(transform)) {
            visit_space(look->getSrc());
            visit_space(look->getDst());
            visit_looks(look->getLooks());
        } else if (auto shown = OCIO::DynamicPtrCast<const OCIO::DisplayViewTransform>(transform)) {
            visit_space(shown->getSrc());
            visit_view(shown->getDisplay(), shown->getView());
        }
    }
};

const PailOcioProcessor *keep(Config &config, const OCIO::ConstProcessorRcPtr &processor)
{
    PailOcioProcessor &kept = config.processors[processor->getCacheID()];
    if (!kept.cpu)
        kept.cpu = processor->getOptimizedCPUProcessor(OCIO::OPTIMIZATION_LOSSLESS);
    return &kept;
}

const PailOcioProcessor *to_linear(const char *path, const char *color_space, GError **error)
{
    return with_config(path, error, [&](Config &config) {
        const OCIO::Config &ocio = *config.ocio;
        if (!ocio.getColorSpace(color_space))
            choose("colour space", color_space,
                   list(ocio.getNumColorSpaces(), [&](int i) { return ocio.getColorSpaceNameByIndex(i); }));
        CycleCheck check(ocio);
        check.visit_space(linear_space(ocio));
        check.visit_space(color_space);
        return keep(config, ocio.getProcessor(color_space, linear_space(ocio)));
    });
}

const PailOcioProcessor *to_display(const char *path, PailOcioView *view, GError **error)
{
    return with_config(path, error, [&](Config &config) {
        const OCIO::Config &ocio = *config.ocio;
        view->display =
            choose("display", view->display ? view->display : ocio.getDefaultDisplay(), displays(ocio));
        view->view =
            choose(std::string(view->display) + " view",
                   view->view ? view->view : ocio.getDefaultView(view->display), views(ocio, view->display));
        OCIO::DisplayViewTransformRcPtr transform = OCIO::DisplayViewTransform::Create();
        transform->setSrc(linear_space(ocio));
        transform->setDisplay(view->display);
        transform->setView(view->view);
        OCIO::LegacyViewingPipelineRcPtr pipeline = OCIO::LegacyViewingPipeline::Create();
        pipeline->setDisplayViewTransform(transform);
        pipeline->setLooksOverrideEnabled(view->look != nullptr);
        if (view->look)
            pipeline->setLooksOverride(choose("look", view->look, list(ocio.getNumLooks(), [&](int i) {
                                                  return ocio.getLookNameByIndex(i);
                                              })));
        CycleCheck check(ocio);
        check.visit_space(linear_space(ocio));
        check.visit_view(view->display, view->view);
        check.visit_looks(pipeline->getLooksOverride());
        return keep(config, pipeline->getProcessor(config.ocio));
    });
}

GArray *list_views(const char *path, GError **error)
{
    return with_config(path, error, [](Config &config) {
        GArray *all = g_array_new(false, false, sizeof(PailOcioView));
        for (const char *display : displays(*config.ocio)) {
            for (const char *name : views(*config.ocio, display)) {
                PailOcioView view = {display, name, nullptr};
                g_array_append_val(all, view);
            }
        }
        return all;
    });
}

void apply(const PailOcioProcessor *processor, float (*colors)[3], int count)
{
    OCIO::PackedImageDesc row(colors, count, 1, 3);
    processor->cpu->apply(row);
}

} // namespace

extern "C" __attribute__((visibility("default")))
const PailOcioPlugin pail_ocio_plugin_1 = {to_linear, to_display, list_views, apply};
