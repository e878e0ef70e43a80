NAME = headers
CFLAGS ?= -O2 -g -Wall
SDK_FLAGS ?= $(shell pkg-config --cflags perfhost)

$(NAME).so: $(wildcard *.c *.h) Makefile
	$(CC) $(SDK_FLAGS) $(CPPFLAGS) $(CFLAGS) -shared -fPIC -fvisibility=hidden $(LDFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)

clean:
	rm -f $(NAME).so

.PHONY: clean
