NAME = headers
CFLAGS ?= -O2 -g -Wall
SDK_FLAGS ?= $(shell pkg-config --cflags perfhost)

$(NAME).so: $(wildcard *.c *.h) Makefile
	$(CC) $(SDK_FLAGS) $(CPPFLAGS) $(CFLAGS) -shared -fPIC -fvisibility=hidden $(LDFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)

tests/test: $(wildcard tests/*.c tests/*.h) Makefile
	$(CC) $(SDK_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)

test: $(NAME).so tests/test
	tests/test ./$(NAME).so
	@echo The test passed.

clean:
	rm -f $(NAME).so tests/test

.PHONY: test clean
