# Adds Microflow's watchers to a ChampSim build. In ChampSim's folder: make -f Makefile -f PATH/microflow.mk
microflow_dir := $(dir $(lastword $(MAKEFILE_LIST)))
microflow_object := $(OBJ_ROOT)/microflow.o
microflow_sources := $(wildcard $(microflow_dir)*.cc)
microflow_libdir := $(abspath $(shell pkg-config --variable=libdir microtracer))
microflow_commit := $(shell git -C $(ROOT_DIR) rev-parse --short=8 HEAD 2>/dev/null || echo unknown)
ifeq (,$(microflow_libdir))
$(error pkg-config does not find microtracer: add PREFIX/lib/pkgconfig of Microflow's installation to PKG_CONFIG_PATH)
endif

# The linker sends ChampSim's calls of champsim::main and operable::operate_on through attach.cc.
microflow_main := _ZN8champsim4mainERNS_11environmentERSt6vectorINS_10phase_infoESaIS3_EERS2_INS_11tracereaderESaIS7_EE
microflow_operate := _ZN8champsim8operable10operate_onERKNS_6chrono5clockE

$(executable_name): $(microflow_object)
$(executable_name): override LDFLAGS += -Wl,--wrap=$(microflow_main),--wrap=$(microflow_operate),-rpath,$(microflow_libdir)
$(executable_name): override LDLIBS += $(shell pkg-config --libs microtracer)

# The sources are compiled as one unit, so that ChampSim's headers are read once. They read private members of a cache.
$(microflow_object): $(microflow_sources) $(base_options) | $(generated_files)
	$(CXX) $(attach_options) $(CPPFLAGS) $(CXXFLAGS) $(shell pkg-config --cflags microtracer) -fno-access-control \
	    -DMICROFLOW_MAIN='"$(microflow_main)"' -DMICROFLOW_OPERATE='"$(microflow_operate)"' \
	    -DMICROFLOW_CHAMPSIM_COMMIT='"$(microflow_commit)"' $(addprefix -include ,$(microflow_sources)) \
	    -MMD -MP -c -o $@ -x c++ /dev/null

-include $(microflow_object:.o=.d)
